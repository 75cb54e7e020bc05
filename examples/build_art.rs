//! Builds the bundled pictures from their text sources.
//!
//! Run `cargo run --example build_art` from the repository root. Each sheet `assets/art/X.txt`
//! becomes `assets/X.png`, and an atlas also gets `assets/X.json`. The source format is described
//! at the top of `assets/art/palette.txt`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::ExitCode;

use image::{Rgba, RgbaImage, imageops};
use serde_json::{Map, Value, json};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SOURCES: &str = "assets/art";
const OUTPUTS: &str = "assets";

/// A named picture and the place of its top left corner in the sheet.
#[derive(Default)]
struct Grid {
    names: Vec<String>,
    pivot: Option<(u32, u32)>,
    x: u32,
    y: u32,
    width: u32,
    pixels: Vec<Rgba<u8>>,
}

impl Grid {
    fn height(&self) -> u32 {
        self.pixels.len() as u32 / self.width.max(1)
    }
}

#[derive(Default)]
struct Sheet {
    palette: BTreeMap<char, Rgba<u8>>,
    /// Present when the grids are packed into an atlas instead of placed by the source.
    atlas_width: Option<u32>,
    grids: Vec<Grid>,
}

impl Sheet {
    fn read(&mut self, path: &Path) -> Result<()> {
        let name = path.display();
        let text = fs::read_to_string(path).map_err(|error| format!("{name}: {error}"))?;
        for (line, number) in text.lines().zip(1..) {
            self.read_line(line, path).map_err(|error| format!("{name}:{number}: {error}"))?;
        }
        Ok(())
    }

    fn read_line(&mut self, line: &str, path: &Path) -> Result<()> {
        let words = line.split('#').next().unwrap_or_default();
        match words.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {}
            [row] if line.starts_with(' ') => self.add_row(row)?,
            ["include", file] => self.read(&path.with_file_name(file))?,
            ["color", key, hex] if matches!(hex.len(), 6 | 8) => {
                let rgba = u32::from_str_radix(&format!("{hex:f<8}"), 16)?;
                self.palette.insert(key.parse()?, Rgba(rgba.to_be_bytes()));
            }
            ["atlas", width] => self.atlas_width = Some(width.parse()?),
            ["grid", name] => self.add_grid(name, 0, 0)?,
            ["grid", name, x, y] => self.add_grid(name, x.parse()?, y.parse()?)?,
            ["also", name] => self.add_name(name)?,
            ["pivot", x, y] => self.last_grid()?.pivot = Some((x.parse()?, y.parse()?)),
            _ => return Err("expected include, color, atlas, grid, also, pivot or an indented row".into()),
        }
        Ok(())
    }

    fn add_grid(&mut self, name: &str, x: u32, y: u32) -> Result<()> {
        self.grids.push(Grid { x, y, ..Grid::default() });
        self.add_name(name)
    }

    fn last_grid(&mut self) -> Result<&mut Grid> {
        Ok(self.grids.last_mut().ok_or("this line needs a grid before it")?)
    }

    fn add_name(&mut self, name: &str) -> Result<()> {
        if self.grids.iter().flat_map(|grid| &grid.names).any(|taken| taken == name) {
            return Err(format!("there is already a grid named {name}").into());
        }
        self.last_grid()?.names.push(name.to_owned());
        Ok(())
    }

    fn add_row(&mut self, row: &str) -> Result<()> {
        let color = |key| match self.palette.get(&key) {
            Some(&color) => Ok(color),
            None if key == '.' => Ok(Rgba([0; 4])),
            None => Err(format!("'{key}' is not in the palette").into()),
        };
        let pixels = row.chars().map(color).collect::<Result<Vec<_>>>()?;
        let grid = self.last_grid()?;
        let width = pixels.len() as u32;
        if grid.width != 0 && grid.width != width {
            return Err(format!("this row has {width} pixels, not {}", grid.width).into());
        }
        grid.width = width;
        grid.pixels.extend(pixels);
        Ok(())
    }

    /// Lays the grids out in rows, a pixel apart so that filtering cannot bleed between frames.
    fn pack(&mut self, width: u32) {
        let (mut x, mut y, mut next_y) = (0, 0, 0);
        for grid in &mut self.grids {
            if x + grid.width > width {
                (x, y) = (0, next_y);
            }
            (grid.x, grid.y) = (x, y);
            x += grid.width + 1;
            next_y = next_y.max(y + grid.height() + 1);
        }
    }

    fn draw(&self) -> RgbaImage {
        let (width, height) =
            self.grids.iter().fold((0, 0), |(w, h), grid| (w.max(grid.x + grid.width), h.max(grid.y + grid.height())));
        let mut image = RgbaImage::new(width, height);
        for grid in &self.grids {
            let picture =
                RgbaImage::from_fn(grid.width, grid.height(), |x, y| grid.pixels[(y * grid.width + x) as usize]);
            imageops::replace(&mut image, &picture, grid.x.into(), grid.y.into());
        }
        image
    }

    /// The frames in TexturePacker's JSON hash layout.
    fn frames(&self) -> Map<String, Value> {
        let entries = |grid: &Grid| {
            let (w, h) = (grid.width, grid.height());
            let mut frame = json!({
                "frame": { "x": grid.x, "y": grid.y, "w": w, "h": h },
                "rotated": false,
                "trimmed": false,
                "spriteSourceSize": { "x": 0, "y": 0, "w": w, "h": h },
                "sourceSize": { "w": w, "h": h },
            });
            if let Some((x, y)) = grid.pivot {
                frame["pivot"] = json!({ "x": f64::from(x) / f64::from(w), "y": f64::from(y) / f64::from(h) });
            }
            grid.names.clone().into_iter().map(move |name| (name, frame.clone()))
        };
        self.grids.iter().flat_map(entries).collect()
    }
}

fn build_sheet(source: &Path) -> Result<()> {
    let mut sheet = Sheet::default();
    sheet.read(source)?;
    // A file without grids is a palette for other files to include.
    if sheet.grids.is_empty() {
        return Ok(());
    }
    if let Some(width) = sheet.atlas_width {
        sheet.pack(width);
    }
    let image = sheet.draw();
    let png = Path::new(OUTPUTS).join(source.strip_prefix(SOURCES)?.with_extension("png"));
    fs::create_dir_all(png.with_file_name(""))?;
    image.save(&png)?;
    if sheet.atlas_width.is_some() {
        let atlas = json!({
            "frames": sheet.frames(),
            "meta": {
                "image": png.file_name().and_then(|name| name.to_str()),
                "size": { "w": image.width(), "h": image.height() },
            },
        });
        fs::write(png.with_extension("json"), format!("{atlas:#}\n"))?;
    }
    println!("{}", png.display());
    Ok(())
}

fn build_folder(directory: &Path) -> Result<()> {
    for entry in fs::read_dir(directory).map_err(|error| format!("{}: {error}", directory.display()))? {
        let path = entry?.path();
        if path.is_dir() {
            build_folder(&path)?;
        } else if path.extension().is_some_and(|extension| extension == "txt") {
            build_sheet(&path)?;
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    if let Err(error) = build_folder(Path::new(SOURCES)) {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
