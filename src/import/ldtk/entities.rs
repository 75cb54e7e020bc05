//! Entities as objects, and the values of fields as properties.

use serde::Deserialize;
use serde_json::Value;

use super::catalog::Catalog;
use super::fields::{FieldTypes, ItemType, REFERENCE_CLASS};
use super::kinds::find_tile_area;
use super::schema::{
    EntityDefinition, EntityInstance, FieldDefinition, FieldInstance, LayerDefinition, LayerInstance, Level, TileRect,
    clamp_pivot, to_vector,
};
use super::source::Source;
use crate::geometry::{DVec2, Rect, dvec2};
use crate::import::job::ImportJob;
use crate::map::{Content, DrawOrder, Layer, Name, Object, ObjectLayer, Properties, Property, PropertyValue, Shape};
use crate::project::{FIT_BOX_PROPERTY, PRESET_PROPERTY, files};

/// The property of a map or an object that holds LDtk's instance identifier.
const IID_PROPERTY: &str = "iid";

/// Converts the entities and fields of one level. Entities are numbered from 1, and the objects of points after them.
pub struct ObjectBuilder<'a> {
    source: &'a Source,
    types: &'a FieldTypes<'a>,
    level_index: usize,
    next_entity_id: u32,
    pub next_object_id: u32,
    /// The grid of the current layer, in which points are counted.
    grid_size: f64,
    /// The points and paths of the current layer.
    linked_objects: Vec<Object>,
}

pub fn get_entity_area(definition: &EntityDefinition, entity: &EntityInstance) -> Rect {
    let size =
        to_vector([entity.width.unwrap_or(definition.width), entity.height.unwrap_or(definition.height)]).as_dvec2();
    Rect::new(to_vector(entity.px).as_dvec2() - clamp_pivot(dvec2(definition.pivot_x, definition.pivot_y)) * size, size)
}

fn create_class_value(members: impl IntoIterator<Item = (&'static str, PropertyValue)>) -> PropertyValue {
    PropertyValue::Class(Properties(members.into_iter().map(|(name, value)| Property::new(name, value)).collect()))
}

fn add_iid(properties: &mut Properties, iid: &Name) {
    if !iid.is_empty() && properties.get(IID_PROPERTY).is_none() {
        properties.set(IID_PROPERTY, PropertyValue::String(iid.clone()));
    }
}

impl<'a> ObjectBuilder<'a> {
    pub fn new(source: &'a Source, types: &'a FieldTypes<'a>, level: &Level, level_index: usize) -> Self {
        Self {
            source,
            types,
            level_index,
            next_entity_id: 1,
            next_object_id: level.iter_entities().count() as u32 + 1,
            grid_size: source.cell_size.into(),
            linked_objects: Vec::new(),
        }
    }

    pub fn convert_level_fields(&mut self, job: &ImportJob, catalog: &Catalog, level: &Level) -> Properties {
        let definitions = &self.source.definitions.level_fields;
        let mut properties = self.convert_fields(job, catalog, definitions, &level.field_instances, DVec2::ZERO);
        // A map property of this name would choose the rules of the game.
        if let Some(property) = properties.0.iter_mut().find(|property| property.name == PRESET_PROPERTY) {
            property.name.push('_');
        }
        add_iid(&mut properties, &level.iid);
        properties
    }

    pub fn convert_layer(
        &mut self,
        job: &ImportJob,
        catalog: &mut Catalog,
        definition: &LayerDefinition,
        layer: &LayerInstance,
    ) -> Layer {
        self.grid_size = definition.grid_size.into();
        let mut content = ObjectLayer { draw_order: DrawOrder::Index, ..ObjectLayer::default() };
        for entity in &layer.entity_instances {
            if let Some(definition) = self.source.find_entity(entity.def_uid) {
                content.objects.push(self.convert_entity(job, catalog, definition, entity));
            }
            self.next_entity_id += 1;
        }
        for object in self.linked_objects.drain(..) {
            content.objects.push(object);
        }
        Layer::new(&definition.identifier, Content::Objects(content))
    }

    fn convert_entity(
        &mut self,
        job: &ImportJob,
        catalog: &mut Catalog,
        definition: &EntityDefinition,
        entity: &EntityInstance,
    ) -> Object {
        let area = get_entity_area(definition, entity);
        let mut object = Object {
            id: self.next_entity_id,
            class: definition.identifier.clone(),
            position: area.min,
            size: area.size(),
            properties: self.convert_fields(
                job,
                catalog,
                &definition.field_defs,
                &entity.field_instances,
                area.center(),
            ),
            ..Object::default()
        };
        add_iid(&mut object.properties, &entity.iid);
        let default_tile = find_tile_area(catalog, definition);
        let is_resized = area.size() != to_vector([definition.width, definition.height]).as_dvec2();
        let fills_box = default_tile.is_some()
            && ["Stretch", "Repeat", "NineSlice"].contains(&definition.tile_render_mode.as_str());
        if !definition.is_zone(catalog) && (is_resized || fills_box) {
            object.properties.set(FIT_BOX_PROPERTY, PropertyValue::Bool(true));
        }
        // A field can give an entity another tile than its definition has.
        let tile = entity.tile.as_ref().and_then(|tile| Some((tile.tileset_uid?, tile.get_area())));
        let tile = tile.filter(|tile| Some(*tile) != default_tile && !tile.1.is_empty());
        if let Some(gid) = tile.and_then(|(tileset_uid, area)| catalog.get_entity_gid(tileset_uid, area)) {
            object.gid = gid;
            object.position.y = area.max.y;
        }
        object
    }

    /// Returns the fields that are not null. Paths start at `origin`.
    fn convert_fields(
        &mut self,
        job: &ImportJob,
        catalog: &Catalog,
        definitions: &[FieldDefinition],
        fields: &[FieldInstance],
        origin: DVec2,
    ) -> Properties {
        let mut properties = Properties::default();
        for FieldInstance { def_uid, value } in fields.iter().filter(|field| !field.value.is_null()) {
            let Some(field) = definitions.iter().find(|definition| definition.uid == *def_uid) else { continue };
            let items = value.as_array().map_or(&[][..], Vec::as_slice);
            let item_type = self.types.get_item_type(field);
            let property = if field.is_path() {
                Property::new("", self.add_path(field, origin, items))
            } else if field.is_list() {
                let items = items.iter().map(|item| self.convert_item(job, catalog, item_type, item));
                Property::new("", PropertyValue::List(items.collect()))
            } else {
                self.convert_item(job, catalog, item_type, value)
            };
            properties.put(Property { name: field.identifier.clone(), ..property });
        }
        properties
    }

    fn convert_item(&mut self, job: &ImportJob, catalog: &Catalog, item_type: ItemType, value: &Value) -> Property {
        let mut property = item_type.create_property("", value);
        match item_type {
            ItemType::File => {
                if let Some(path) = value.as_str().filter(|path| !path.is_empty()) {
                    property.value =
                        PropertyValue::File(files::reference(&job.directory, &job.resolve_source_path(path)).into());
                }
            }
            ItemType::Point => {
                if let Some(position) = self.get_point(value) {
                    property.value = self.add_linked_object(position, Shape::Point);
                }
            }
            ItemType::Reference => match value["entityIid"].as_str().and_then(|iid| self.types.entities.get(iid)) {
                Some(target) if target.level_index == self.level_index => {
                    property.value = PropertyValue::Object(target.object_id)
                }
                Some(target) => {
                    let map = ("map", PropertyValue::File(target.map_file.clone()));
                    property.value = create_class_value([map, ("object", PropertyValue::Int(target.object_id.into()))]);
                    property.custom_type = REFERENCE_CLASS.into();
                }
                None => {}
            },
            ItemType::Tile => {
                if let Ok(tile) = TileRect::deserialize(value) {
                    let sheet = tile.tileset_uid.and_then(|uid| catalog.sheets.get(&uid));
                    let image = sheet.and_then(|sheet| sheet.get_copied_reference().cloned()).unwrap_or_default();
                    let area = tile.get_area();
                    let numbers =
                        [("height", area.size().y), ("width", area.size().x), ("x", area.min.x), ("y", area.min.y)];
                    let numbers = numbers.map(|(name, number)| (name, PropertyValue::Int(number.into())));
                    property.value =
                        create_class_value([("image", PropertyValue::File(image))].into_iter().chain(numbers));
                }
            }
            _ => {}
        }
        property
    }

    /// Returns the centre of the cell of a point.
    fn get_point(&self, value: &Value) -> Option<DVec2> {
        let cell = dvec2(value["cx"].as_f64()?, value["cy"].as_f64()?).clamp(DVec2::splat(-1e6), DVec2::splat(1e6));
        Some((cell + 0.5) * self.grid_size)
    }

    /// Adds an object, and returns a link to it.
    fn add_linked_object(&mut self, position: DVec2, shape: Shape) -> PropertyValue {
        self.linked_objects.push(Object { id: self.next_object_id, position, shape, ..Object::default() });
        self.next_object_id += 1;
        PropertyValue::Object(self.next_object_id - 1)
    }

    fn add_path(&mut self, field: &FieldDefinition, origin: DVec2, items: &[Value]) -> PropertyValue {
        let mut points = vec![DVec2::ZERO];
        points.extend(items.iter().filter_map(|item| Some(self.get_point(item)? - origin)));
        match points.len() {
            1 => PropertyValue::Object(0),
            3.. if field.editor_display_mode == "PointPathLoop" => {
                self.add_linked_object(origin, Shape::Polygon(points))
            }
            _ => self.add_linked_object(origin, Shape::Polyline(points)),
        }
    }
}
