//! The images of LDtk's tilesets, and their conversion to Tiled's.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use image::RgbaImage;

use super::schema::TilesetDefinition;
use crate::format::art::check_image_size;
use crate::geometry::{IRect, IVec2, ivec2};
use crate::import::job::ImportJob;
use crate::map::{FORMAT_VERSION, Image, Name, PropertyValue, Tile, Tileset};
use crate::project::{Picture, Result, files};

/// The tile property with LDtk's custom data.
const DATA_PROPERTY: &str = "data";
const PLACEHOLDER_COLOR: [u8; 4] = [236, 72, 153, 140];

/// A tileset of LDtk with its image.
pub struct Sheet<'a> {
    pub definition: &'a TilesetDefinition,
    pub tile_size: i32,
    /// The reference of the image, or `None` for the icons that are built into LDtk.
    pub reference: Option<Name>,
    pub image_size: IVec2,
    /// The image file, if it is readable.
    path: Option<PathBuf>,
    pixels: OnceLock<Option<RgbaImage>>,
}

impl<'a> Sheet<'a> {
    /// Copies the image of `definition`. If that is unreadable, the sheet refers to the original with a warning.
    pub fn load(job: &mut ImportJob, definition: &'a TilesetDefinition) -> Self {
        let mut sheet = Self {
            definition,
            tile_size: definition.tile_grid_size.into(),
            reference: None,
            image_size: ivec2(definition.px_wid.into(), definition.px_hei.into()),
            path: None,
            pixels: OnceLock::new(),
        };
        let Some(path) = definition.rel_path.as_ref().map(|path| job.resolve_source_path(path)) else { return sheet };
        match job.copy_image(&path).and_then(|copy| Ok((copy, job.workspace.assets.get_image_size(&path)?))) {
            Ok((reference, size)) => {
                sheet.reference = Some(reference);
                sheet.image_size = size;
                sheet.path = Some(path);
            }
            Err(error) => {
                job.add_warning(format!("Tileset `{}` has no image: {error}", definition.identifier));
                sheet.reference = Some(files::reference(&job.directory, &path).into());
            }
        }
        sheet
    }

    /// Returns the reference of the image, if that is readable.
    pub fn get_copied_reference(&self) -> Option<&Name> {
        self.reference.as_ref().filter(|_| self.path.is_some())
    }

    /// Returns the image, which is decoded on first use.
    pub fn get_pixels(&self) -> Option<&RgbaImage> {
        self.pixels.get_or_init(|| files::parse(self.path.as_ref()?, Picture::decode_straight).ok()).as_ref()
    }

    fn get_step(&self) -> i32 {
        self.tile_size + i32::from(self.definition.spacing)
    }

    /// Returns the column and row of LDtk's tile `id`. Unlike Tiled, LDtk counts a partial last column.
    pub fn get_tile_cell(&self, id: u32) -> IVec2 {
        let width = i32::from(self.definition.px_wid) - 2 * i32::from(self.definition.padding);
        let column_count = ((width + self.get_step() - 1) / self.get_step()).max(1) as u32;
        ivec2((id % column_count) as i32, (id / column_count).min(i16::MAX as u32 / 2) as i32)
    }

    /// Returns the top left pixel of LDtk's tile `id`.
    pub fn get_tile_origin(&self, id: u32) -> IVec2 {
        self.get_tile_cell(id) * self.get_step() + i32::from(self.definition.padding)
    }

    pub fn get_tile_area(&self, origin: IVec2) -> IRect {
        IRect::new(origin, IVec2::splat(self.tile_size))
    }

    /// Returns Tiled's id of the tile whose top left pixel is `origin`. `None` if that is not a whole tile of the grid.
    pub fn find_tiled_id(&self, origin: IVec2) -> Option<u32> {
        let position = origin - i32::from(self.definition.padding);
        let layout = (self.image_size - i32::from(self.definition.padding) + i32::from(self.definition.spacing))
            / self.get_step();
        let cell = position.div_euclid(IVec2::splat(self.get_step()));
        let is_tile = cell * self.get_step() == position && IRect::new(IVec2::ZERO, layout).contains(cell);
        is_tile.then(|| cell.x as u32 + cell.y as u32 * layout.x as u32)
    }

    /// Whether the tile at `origin` has no transparent pixel.
    pub fn is_opaque(&self, origin: IVec2) -> bool {
        self.get_pixels().is_some_and(|pixels| {
            self.get_tile_area(origin).cells().all(|position| {
                pixels.get_pixel_checked(position.x as u32, position.y as u32).is_some_and(|pixel| pixel[3] == u8::MAX)
            })
        })
    }

    /// Returns the reference of the image. LDtk's own icons are not part of a project, and get a placeholder.
    fn ensure_image(&mut self, job: &mut ImportJob) -> Result<Name> {
        if let Some(reference) = &self.reference {
            return Ok(reference.clone());
        }
        let name = &self.definition.identifier;
        let [width, height] = self.image_size.max(IVec2::ONE).as_uvec2().to_array();
        check_image_size(width, height).map_err(|cause| job.create_error(format!("tileset `{name}`: {cause}")))?;
        let reference =
            job.add_generated_image(name, &RgbaImage::from_pixel(width, height, PLACEHOLDER_COLOR.into()))?;
        job.add_warning(format!(
            "Tileset `{name}` has no image file in the project. Replace the placeholder {reference}."
        ));
        Ok(self.reference.insert(reference).clone())
    }

    /// Returns the tileset, for a file in a subdirectory. Enum tags become boolean properties of its tiles.
    pub fn create_tileset(&mut self, job: &mut ImportJob) -> Result<Tileset> {
        let TilesetDefinition { identifier, padding, spacing, enum_tags, custom_data, .. } = self.definition;
        let tags = enum_tags.iter().flat_map(|tag| {
            tag.tile_ids.iter().flatten().map(|id| (*id, tag.enum_value_id.as_str(), PropertyValue::Bool(true)))
        });
        let data = custom_data.iter().map(|it| (it.tile_id, DATA_PROPERTY, PropertyValue::String(it.data.clone())));
        let mut tiles = BTreeMap::new();
        for (ldtk_id, name, value) in tags.chain(data) {
            if let Some(id) = self.find_tiled_id(self.get_tile_origin(ldtk_id)) {
                tiles.entry(id).or_insert_with(|| Tile { id, ..Tile::default() }).properties.set(name, value);
            }
        }
        let image = create_image(&self.ensure_image(job)?, self.image_size);
        Ok(Tileset {
            version: FORMAT_VERSION.into(),
            tiles: Vec::from_iter(tiles.into_values()).into(),
            ..Tileset::sheet(identifier, image, IVec2::splat(self.tile_size), (*padding).into(), (*spacing).into())
        })
    }
}

/// Returns the image at `reference` as a file in a subdirectory of the project names it.
pub fn create_image(reference: &str, size: IVec2) -> Image {
    Image::new(&if files::is_anchored(reference) { reference.into() } else { format!("../{reference}") }, size)
}
