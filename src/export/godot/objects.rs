//! The nodes of objects.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use super::collision::{LayerFlags, Outline, list_tile_polygons};
use super::node_paths::{LayerNode, join_path};
use super::scene::SceneWriter;
use super::sprites::{Sprite, SpriteTexture};
use super::text::{Lines, Literal, NodeType, Quoted};
use super::tile_set::list_terrain_flags;
use crate::engine::{Direction, FieldType};
use crate::geometry::{Color, DAffine2, DVec2, IRect, without_noise};
use crate::map::{Map, Name, Object, PlacedLayer, Placement, Properties, PropertyValue, Shape, Text};
use crate::project::{KindMatch, Look, Result, TileFlags, terrain_use};

/// The object property that names a scene to instance, as in Tiled's exporter.
const SCENE_PROPERTY: &str = "resPath";

/// What the objects of a scene share.
#[derive(Default)]
pub struct ObjectCache<'a> {
    /// The texture and the drawn size of a tile, by its GID without flags.
    pub tile_textures: FxHashMap<u32, (Rc<SpriteTexture>, DVec2)>,
    /// By picture id and area.
    pub frame_textures: FxHashMap<(u64, IRect), Rc<SpriteTexture>>,
    /// By kind, pose and direction.
    pub looks: FxHashMap<(bool, usize, &'static str, Direction), Option<Look<'a>>>,
    /// The reference to each of the user's scenes, or `None` if it is missing.
    instances: FxHashMap<Name, Option<String>>,
    /// The ids of the objects that a `link` field refers to.
    link_targets: FxHashSet<u32>,
}

impl ObjectCache<'_> {
    pub fn new(map: &Map, context: Context) -> Self {
        let mut cache = Self::default();
        for layer in map.all_layers().filter(|_| context.has_opted_in) {
            let find_kind = context.loaded.project.rules.kinds_on(map, layer);
            for object in layer.objects().iter() {
                cache.link_targets.extend(list_links(object, find_kind(object)).map(|(_, id)| id));
            }
        }
        cache
    }
}

/// Returns the name and the target id of each `link` field that `object` has a value for, whatever its type.
fn list_links<'a>(object: &'a Object, matched: Option<KindMatch<'a>>) -> impl Iterator<Item = (&'a Name, u32)> {
    let fields = matched.into_iter().flat_map(|matched| &matched.kind.fields);
    fields.filter(|(_, field)| field.field_type == FieldType::Link).filter_map(|(name, _)| {
        match object.properties.get(name)? {
            PropertyValue::Object(id) => Some((name, *id)),
            number => Some((name, number.as_f64()? as u32)),
        }
    })
}

/// What an object becomes.
enum Role<'a> {
    /// The reference to a scene of the user's.
    Instance(String),
    /// An `Area2D` or a `StaticBody2D`, with its collision shapes and whether each is one-way.
    Collider(NodeType<'static>, Vec<(Collider, bool)>),
    Path(Vec<DVec2>),
    Label(&'a Text),
    /// Only its sprites, or a marker if it has none.
    Sprites,
}

/// A collision shape in the map's pixels.
enum Collider {
    /// A `Shape2D` with its class and properties, centered and rotated by the transform.
    Primitive(&'static str, Lines, DAffine2),
    Outline(Outline),
}

impl Collider {
    /// Returns the collider of an object of `shape`. A one-way shape blocks along its own Y axis, so it is not rotated.
    fn new(shape: &Shape, placement: &Placement, is_one_way: bool) -> Self {
        let (matrix, size) = (placement.plane_from_local.matrix2, placement.frame.size());
        let is_rotation = (matrix.transpose() * matrix).abs_diff_eq(glam::DMat2::IDENTITY, 1e-9);
        let is_primitive = is_rotation && size.min_element() > 0.0 && (!is_one_way || matrix.x_axis == DVec2::X);
        let mut transform = placement.plane_from_local * DAffine2::from_translation(placement.frame.center());
        let mut properties = Lines::default();
        let class = match shape {
            Shape::Rectangle | Shape::Text(_) if is_primitive => {
                properties.add_property("size", Literal(size));
                "RectangleShape2D"
            }
            Shape::Ellipse | Shape::Capsule if is_primitive && size.x == size.y => {
                properties.add_property("radius", Literal(size.x / 2.0));
                "CircleShape2D"
            }
            Shape::Capsule if is_primitive && !is_one_way => {
                properties.add_property("radius", Literal(size.min_element() / 2.0));
                properties.add_property("height", Literal(size.max_element()));
                if size.x > size.y {
                    transform *= DAffine2::from_angle(std::f64::consts::FRAC_PI_2);
                }
                "CapsuleShape2D"
            }
            _ => return Self::Outline(Outline::new(placement.outline(shape), shape)),
        };
        Self::Primitive(class, properties, transform)
    }
}

/// Adds the position and the rotation of a `Node2D`.
fn add_transform(lines: &mut Lines, transform: DAffine2) {
    lines.add_changed("position", transform.translation.map(without_noise), DVec2::ZERO);
    lines.add_changed("rotation", without_noise(transform.x_axis.to_angle()), 0.0);
}

impl<'a> SceneWriter<'a> {
    /// Writes the objects of a layer as children of its `node`.
    pub fn write_objects(&mut self, placed: &PlacedLayer, node: &LayerNode, layer_flags: LayerFlags) -> Result<()> {
        let Context { loaded, has_opted_in, .. } = self.context;
        let find_kind = loaded.project.rules.kinds_on(self.map, placed.layer);
        for (object, name) in placed.layer.objects().iter().zip(&node.object_names) {
            let matched = if has_opted_in { find_kind(object) } else { None };
            self.write_object(object, matched, placed, (&node.path, name), layer_flags)?;
        }
        Ok(())
    }

    /// Returns the reference to the scene that `object` or its kind names.
    fn find_instance(&mut self, object: &Object, matched: Option<KindMatch>) -> Option<String> {
        let references = [
            object.properties.get(SCENE_PROPERTY).and_then(PropertyValue::as_str),
            matched.map(|matched| matched.kind.godot_scene.as_str()),
        ];
        let reference = references.into_iter().flatten().find(|reference| !reference.trim().is_empty())?;
        let add_scene = || {
            let url = self.context.project.resolve_scene(reference).map_err(|warning| self.warnings.insert(warning));
            Some(self.resources.add_external("PackedScene", &url.ok()?))
        };
        self.object_cache.instances.entry(reference.into()).or_insert_with(add_scene).clone()
    }

    /// Returns the role and the sprites of `object`.
    fn choose_role<'o>(
        &mut self,
        object: &'o Object,
        matched: Option<KindMatch<'a>>,
        placement: &Placement,
        terrain_flags: Option<TileFlags>,
        layer_flags: LayerFlags,
    ) -> Result<(Role<'o>, Vec<Sprite>)> {
        if let Some(scene) = self.find_instance(object, matched) {
            return Ok((Role::Instance(scene), Vec::new()));
        }
        let (mut sprites, mut tile_polygons) = (Vec::new(), Vec::new());
        if let Some(tile) = self.map.tile(object.gid) {
            let (sprite, map_from_tile) = self.create_tile_sprite(tile, placement)?;
            let rules = &self.context.loaded.project.rules.tiles;
            sprites.push(sprite);
            tile_polygons = list_tile_polygons(tile, map_from_tile, rules, layer_flags).unwrap_or_default();
        } else if let Some(matched) = matched {
            sprites = self.create_kind_sprites(object, matched, placement.bounds())?;
        }
        let create_collider = |node_type, is_one_way| {
            Role::Collider(
                NodeType::Class(node_type),
                vec![(Collider::new(&object.shape, placement, is_one_way), is_one_way)],
            )
        };
        let role = match (matched, terrain_flags, &object.shape) {
            (Some(matched), ..) if matched.is_zone => create_collider("Area2D", false),
            (Some(_), ..) => Role::Sprites,
            (_, Some(flags), _) if flags.blocks() => create_collider("StaticBody2D", flags.one_way),
            (_, Some(_), _) => create_collider("Area2D", false),
            _ if !tile_polygons.is_empty() => {
                let polygons = tile_polygons.into_iter();
                let colliders =
                    polygons.map(|polygon| (Collider::Outline(Outline::Polygon(polygon.points)), polygon.is_one_way));
                Role::Collider(NodeType::Class("StaticBody2D"), colliders.collect())
            }
            _ if !sprites.is_empty() => Role::Sprites,
            (.., Shape::Text(text)) => Role::Label(text),
            (.., Shape::Polyline(_)) => Role::Path(placement.outline(&object.shape)),
            (.., Shape::Polygon(_)) if self.object_cache.link_targets.contains(&object.id) => {
                let mut points = placement.outline(&object.shape);
                points.extend(points.first().copied());
                Role::Path(points)
            }
            _ if placement.frame.size() == DVec2::ZERO => Role::Sprites,
            _ => create_collider("Area2D", false),
        };
        Ok((role, sprites))
    }

    fn write_object(
        &mut self,
        object: &Object,
        matched: Option<KindMatch<'a>>,
        placed: &PlacedLayer,
        (layer_path, name): (&str, &str),
        layer_flags: LayerFlags,
    ) -> Result<()> {
        let placement = self.map.place(&self.grid.projection, object);
        let terrain_flags = matched
            .is_none()
            .then(|| terrain_use(self.map, &self.context.loaded.project, object, layer_flags))
            .flatten();
        let (role, mut sprites) = self.choose_role(object, matched, &placement, terrain_flags, layer_flags)?;
        let is_entity = matched.is_some_and(|matched| !matched.is_zone);
        let anchor =
            if is_entity { placement.bounds().bottom_center() } else { placement.plane_from_local.translation };
        let mut map_from_node = DAffine2::from_translation(anchor);
        let has_one_way_shape =
            matches!(&role, Role::Collider(_, shapes) if shapes.iter().any(|(_, is_one_way)| *is_one_way));
        if object.rotation != 0.0 && !has_one_way_shape {
            map_from_node *= DAffine2::from_angle(object.rotation.to_radians());
        }

        let class = matched.map_or(&object.class, |matched| matched.name);
        let only_sprite = (matches!(role, Role::Sprites) && sprites.len() == 1).then(|| sprites.remove(0));
        let node_type = match &role {
            Role::Instance(scene) => NodeType::Instance(scene),
            Role::Collider(node_type, _) => *node_type,
            Role::Path(_) => NodeType::Class("Path2D"),
            Role::Label(_) => NodeType::Class("Label"),
            _ if sprites.is_empty() => {
                only_sprite.as_ref().map_or(NodeType::Class("Marker2D"), |sprite| sprite.texture.node_type)
            }
            _ => NodeType::Class("Node2D"),
        };
        self.lines.start_node(name, node_type, layer_path, class);
        if !object.visible {
            self.lines.add_property("visible", false);
        }
        self.lines.add_changed("modulate", Color::WHITE.faded(object.opacity), Color::WHITE);
        match (&role, only_sprite) {
            (_, Some(sprite)) => {
                self.add_material(placed.blend);
                sprite.add_properties(&mut self.lines, anchor, DAffine2::IDENTITY);
            }
            (Role::Label(text), _) => self.add_label_properties(text, &placement),
            _ => add_transform(&mut self.lines, map_from_node),
        }
        if let Role::Path(points) = &role {
            self.add_curve(points, map_from_node.inverse());
        }

        let path = join_path(layer_path, name);
        self.lines.add_property("metadata/tiled_id", object.id);
        if matches!(role, Role::Instance(_) | Role::Sprites) {
            self.lines.add_changed("metadata/tiled_size", placement.frame.size(), DVec2::ZERO);
        }
        let converted_properties = convert_properties(object, matched, terrain_flags);
        self.add_metadata(&path, &object.class, converted_properties.as_ref().unwrap_or(&object.properties));

        for (index, sprite) in sprites.iter().enumerate() {
            self.lines.start_node(&number_name("Sprite", index), sprite.texture.node_type, &path, "");
            self.add_material(placed.blend);
            sprite.add_properties(&mut self.lines, anchor, map_from_node);
        }
        if let Role::Collider(_, colliders) = role {
            for (index, (collider, is_one_way)) in colliders.into_iter().enumerate() {
                self.write_collider(collider, is_one_way, &number_name("Shape", index), &path, map_from_node.inverse());
            }
        }
        Ok(())
    }

    fn write_collider(
        &mut self,
        collider: Collider,
        is_one_way: bool,
        name: &str,
        parent_path: &str,
        parent_from_map: DAffine2,
    ) {
        let convert_points =
            |points: &[DVec2]| Vec::from_iter(points.iter().map(|point| parent_from_map.transform_point2(*point)));
        match collider {
            Collider::Primitive(class, properties, transform) => {
                self.lines.start_node(name, NodeType::Class("CollisionShape2D"), parent_path, "");
                add_transform(&mut self.lines, parent_from_map * transform);
                self.lines.add_property("shape", self.resources.add_embedded(class, properties));
            }
            Collider::Outline(Outline::Polygon(points)) => {
                self.lines.start_node(name, NodeType::Class("CollisionPolygon2D"), parent_path, "");
                self.lines.add_property("polygon", Literal(&convert_points(&points)[..]));
            }
            Collider::Outline(Outline::Segments(segments)) if segments.is_empty() => return,
            Collider::Outline(Outline::Segments(segments)) => {
                let mut properties = Lines::default();
                properties.add_property("segments", Literal(&convert_points(segments.as_flattened())[..]));
                self.lines.start_node(name, NodeType::Class("CollisionShape2D"), parent_path, "");
                self.lines.add_property("shape", self.resources.add_embedded("ConcavePolygonShape2D", properties));
            }
        }
        self.lines.add_flag("one_way_collision", is_one_way);
    }

    fn add_curve(&mut self, points: &[DVec2], node_from_map: DAffine2) {
        // Each point follows its two control points, which are relative to it.
        let points = points.iter().flat_map(|point| [DVec2::ZERO, DVec2::ZERO, node_from_map.transform_point2(*point)]);
        let points: Vec<_> = points.collect();
        let mut properties = Lines::default();
        properties.add_property("_data", format_args!("{{\"points\": {}}}", Literal(&points[..])));
        properties.add_property("point_count", points.len() / 3);
        self.lines.add_property("curve", self.resources.add_embedded("Curve2D", properties));
    }

    fn add_label_properties(&mut self, text: &Text, placement: &Placement) {
        let mut font = Lines::default();
        font.add_property("font_names", format_args!("PackedStringArray({})", Quoted(&text.font_family)));
        font.add_flag("font_italic", text.italic);
        font.add_property("font_weight", if text.bold { 700 } else { 400 });
        let mut settings = Lines::default();
        settings.add_property("line_spacing", 0);
        settings.add_property("font", self.resources.add_embedded("SystemFont", font));
        settings.add_property("font_size", text.pixel_size.max(1));
        settings.add_property("font_color", Literal(text.color));

        let position = placement.corners()[0];
        let edges = [position.to_array(), (position + placement.frame.size()).to_array()];
        for (side, coordinate) in ["left", "top", "right", "bottom"].iter().zip(edges.as_flattened()) {
            self.lines.add_property(format_args!("offset_{side}"), Literal(*coordinate));
        }
        self.lines.add_changed("rotation", without_noise(placement.plane_from_local.x_axis.to_angle()), 0.0);
        self.lines.add_property("text", Quoted(&text.text));
        self.lines.add_property("label_settings", self.resources.add_embedded("LabelSettings", settings));
        // Godot's alignments have the order of Tiled's, and 3 is `AUTOWRAP_WORD_SMART`.
        self.lines.add_property("horizontal_alignment", text.horizontal as u8);
        self.lines.add_property("vertical_alignment", text.vertical as u8);
        self.lines.add_property("autowrap_mode", if text.wrap { 3 } else { 0 });
    }
}

/// Returns `name` for index 0, and then `name2`, `name3` and so on, as Godot's editor does.
fn number_name(name: &str, index: usize) -> String {
    if index == 0 { name.into() } else { format!("{name}{}", index + 1) }
}

/// Returns the properties of `object` with its `link` fields as object references and with its terrain flags, or `None`
/// if it has neither.
fn convert_properties(
    object: &Object,
    matched: Option<KindMatch>,
    terrain_flags: Option<TileFlags>,
) -> Option<Properties> {
    let links = list_links(object, matched).map(|(name, id)| (name.as_str(), PropertyValue::Object(id)));
    let flags = terrain_flags.into_iter().flat_map(list_terrain_flags);
    let flags = flags.filter(|(name, is_set)| *is_set && object.properties.find(name).is_none());
    let mut properties = None;
    for (name, value) in links.chain(flags.map(|(name, _)| (name, PropertyValue::Bool(true)))) {
        properties.get_or_insert_with(|| object.properties.clone()).set(name, value);
    }
    properties
}
