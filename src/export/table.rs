//! Streams a rectangle of cells as CSV, with memory bounded by the size of a band of rows.

use std::io::{self, Write};

use rayon::prelude::*;

use super::job::FileContent;
use crate::format::limits;
use crate::geometry::{IRect, IVec2, ivec2};
use crate::map::{Gid, TileGrid};
use crate::project::{Error, LoadedMap, Result};

/// The approximate number of cells that are formatted in parallel before they are written.
const BAND_CELL_COUNT: i32 = 1 << 20;

/// Fails if a table of the cells in `bounds` exceeds the cell limit of a layer.
pub fn check_table_size(bounds: IRect, loaded: &LoadedMap) -> Result<()> {
    if bounds.area() <= limits::LAYER_CELLS {
        return Ok(());
    }
    let size = bounds.size();
    let cause =
        format!("its tiles span {}×{} cells, and a CSV table is limited to {}", size.x, size.y, limits::LAYER_CELLS);
    Err(Error::new(&loaded.path, cause))
}

/// Splits `bounds` into bands of whole rows. A band has at least `min_row_count` rows, unless it is the last.
pub fn split_into_bands(bounds: IRect, min_row_count: i32) -> impl Iterator<Item = IRect> {
    bounds.bands((BAND_CELL_COUNT / bounds.size().x.max(1)).max(min_row_count))
}

/// Writes the rows of `area`. `create_row_formatter` returns a function that appends the text of one cell.
pub fn write_rows<F: FnMut(IVec2, &mut Vec<u8>)>(
    writer: &mut dyn Write,
    area: IRect,
    create_row_formatter: impl Fn() -> F + Sync,
) -> io::Result<()> {
    for band in split_into_bands(area, 1) {
        // A band that is split into several segments has one row, so the cells stay in row order.
        for left in (area.min.x..area.max.x).step_by(BAND_CELL_COUNT as usize) {
            let columns = left..area.max.x.min(left.saturating_add(BAND_CELL_COUNT));
            let rows = (band.min.y..band.max.y).into_par_iter().map(|y| {
                let mut row = Vec::with_capacity(columns.len() * 2);
                let mut format_cell = create_row_formatter();
                for x in columns.clone() {
                    format_cell(ivec2(x, y), &mut row);
                    row.push(if x + 1 == area.max.x { b'\n' } else { b',' });
                }
                row
            });
            writer.write_all(&rows.collect::<Vec<_>>().concat())?;
        }
    }
    Ok(())
}

/// Creates the table of the cells of `grid` in `area`. `format_gid` appends the text of one cell.
pub fn create_layer_table(
    grid: TileGrid,
    area: IRect,
    format_gid: impl Fn(Gid, &mut Vec<u8>) + Send + Sync + 'static,
) -> FileContent {
    FileContent::Stream(Box::new(move |writer| {
        write_rows(writer, area, || {
            let mut get_gid = grid.cursor();
            let format_gid = &format_gid;
            move |cell, row: &mut Vec<u8>| format_gid(get_gid(cell), row)
        })
    }))
}

pub fn append_integer(row: &mut Vec<u8>, integer: impl itoa::Integer) {
    row.extend_from_slice(itoa::Buffer::new().format(integer).as_bytes());
}
