//! Reaching every property and every file name in a map or tileset.

use std::sync::Arc;

use super::{Content, Image, Layer, Map, Name, Object, Properties, Property, PropertyValue, Template, Tileset};

/// One of the places where a map or tileset can hold properties or name a file.
pub enum Part<'a> {
    /// The properties of one owner.
    Properties(&'a mut Properties),
    /// A picture, named or embedded.
    Image(&'a mut Image),
    /// Any other file name.
    Path(&'a mut Name),
}

/// A map or a tileset.
pub trait HasParts {
    /// Visits each part stored in this file. Parts of external tilesets and templates are not.
    fn visit_parts(&mut self, visit: &mut dyn FnMut(Part)) {
        self.visit_some_parts(|object| object.instance.is_some() || !object.properties.is_empty(), visit);
    }

    /// As [`Self::visit_parts`], skipping the objects that do not match `predicate`, which stay shared with copies.
    fn visit_some_parts(&mut self, predicate: fn(&Object) -> bool, visit: &mut dyn FnMut(Part));

    /// Visits every property, nested ones included.
    fn visit_properties(&mut self, mut visit: impl FnMut(&mut Property)) {
        self.visit_parts(&mut |part| {
            if let Part::Properties(properties) = part {
                properties.0.iter_mut().for_each(|property| property.visit_mut(&mut visit));
            }
        });
    }

    /// Visits every file name that is not empty.
    fn visit_paths(&mut self, mut visit: impl FnMut(&mut Name)) {
        let mut visit = |path: &mut Name| {
            if !path.is_empty() {
                visit(path);
            }
        };
        let may_name_files = |object: &Object| {
            let may_name_file = |property: &Property| {
                matches!(property.value, PropertyValue::File(_) | PropertyValue::Class(_) | PropertyValue::List(_))
            };
            object.instance.is_some() || object.properties.iter().any(may_name_file)
        };
        self.visit_some_parts(may_name_files, &mut |part| match part {
            Part::Image(image) => visit(&mut image.source),
            Part::Path(path) => visit(path),
            Part::Properties(properties) => properties.0.iter_mut().for_each(|property| {
                property.visit_mut(&mut |property| {
                    if let PropertyValue::File(path) = &mut property.value {
                        visit(path);
                    }
                });
            }),
        });
    }
}

impl HasParts for Object {
    fn visit_some_parts(&mut self, _: fn(&Object) -> bool, visit: &mut dyn FnMut(Part)) {
        visit(Part::Properties(&mut self.properties));
        if let Some(instance) = &mut self.instance {
            visit(Part::Path(&mut instance.source));
        }
    }
}

impl HasParts for Template {
    fn visit_some_parts(&mut self, predicate: fn(&Object) -> bool, visit: &mut dyn FnMut(Part)) {
        self.tileset.iter_mut().for_each(|slot| visit(Part::Path(&mut slot.source)));
        self.object.visit_some_parts(predicate, visit);
    }
}

impl HasParts for Layer {
    fn visit_some_parts(&mut self, predicate: fn(&Object) -> bool, visit: &mut dyn FnMut(Part)) {
        visit(Part::Properties(&mut self.properties));
        match &mut self.content {
            Content::Tiles(_) => {}
            Content::Image(layer) => layer.image.iter_mut().for_each(|image| visit(Part::Image(image))),
            Content::Group(layers) => layers.iter_mut().for_each(|layer| layer.visit_some_parts(predicate, visit)),
            Content::Objects(layer) => {
                layer.objects.edit(predicate, |object| object.visit_some_parts(predicate, visit))
            }
        }
    }
}

impl HasParts for Tileset {
    fn visit_some_parts(&mut self, predicate: fn(&Object) -> bool, visit: &mut dyn FnMut(Part)) {
        visit(Part::Properties(&mut self.properties));
        visit(Part::Path(&mut self.editor_settings.export_target));
        self.image.iter_mut().for_each(|image| visit(Part::Image(image)));
        self.terrains.iter_mut().for_each(|terrain| visit(Part::Properties(&mut terrain.properties)));
        for tile in self.tiles.iter_mut() {
            visit(Part::Properties(&mut tile.properties));
            tile.image.iter_mut().for_each(|image| visit(Part::Image(image)));
            tile.collision.iter_mut().for_each(|layer| layer.visit_some_parts(predicate, visit));
        }
        for set in &mut self.wang_sets {
            visit(Part::Properties(&mut set.properties));
            let colors = set.colors.iter_mut().chain(&mut set.corner_colors).chain(&mut set.edge_colors);
            colors.for_each(|color| visit(Part::Properties(&mut color.properties)));
        }
    }
}

impl HasParts for Map {
    fn visit_some_parts(&mut self, predicate: fn(&Object) -> bool, visit: &mut dyn FnMut(Part)) {
        visit(Part::Properties(&mut self.properties));
        visit(Part::Path(&mut self.editor_settings.export_target));
        for slot in &mut self.tilesets {
            if slot.source.is_empty() {
                Arc::make_mut(&mut slot.tileset).visit_some_parts(predicate, visit);
            } else {
                visit(Part::Path(&mut slot.source));
            }
        }
        self.layers.iter_mut().for_each(|layer| layer.visit_some_parts(predicate, visit));
    }
}
