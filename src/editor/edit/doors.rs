//! Door objects: where they lead, and pointing them at each other.

use std::path::{Path, PathBuf};

use super::names::make_unique_name;
use super::objects::{LocatedObject, ObjectHandle, edit_objects, ensure_unique_id, locate_object};
use crate::Keyword;
use crate::engine::{Cell, Direction, Level};
use crate::geometry::{DVec2, IRect, IVec2};
use crate::map::{Map, Name, Object, PropertyValue};
use crate::project::inheritance::PropertyChain;
use crate::project::{Project, files};

/// How far to look for walls on each side of a door, in cells.
const MAX_CLEARANCE: i32 = 7;

/// Where a door leads.
pub enum DoorTarget {
    /// An object of the same map, with its cell.
    SameMap { object_id: u32, cell: IVec2 },
    /// A named object of another map.
    OtherMap { path: PathBuf, object_name: Name },
}

/// Returns the property by which `door` sets `field` of its `door` trait, or `None` if it is no door.
pub fn get_door_property(map: &Map, project: &Project, door: &LocatedObject, field: &str) -> Option<Name> {
    door.get_kind(map, project).filter(|kind| kind.is_zone)?.property_for("door", field)
}

/// Returns whether the object is a zone with the `door` trait.
pub fn is_door(map: &Map, project: &Project, located: &LocatedObject) -> bool {
    get_door_property(map, project, located, "map").is_some()
}

/// Returns whether `door` has any property that sets a destination.
pub fn has_destination(map: &Map, project: &Project, door: &LocatedObject) -> bool {
    let mut names = ["target", "map", "arrive_at", "x"]
        .into_iter()
        .filter_map(|field| get_door_property(map, project, door, field));
    names.any(|name| map.property_sources(door.object).any(|properties| properties.get(&name).is_some()))
}

/// Returns the other map that `door` names.
pub fn get_destination_map(map: &Map, project: &Project, door: &LocatedObject) -> Option<PathBuf> {
    let name = get_door_property(map, project, door, "map")?;
    let property = PropertyChain::for_object(&project.types, map, door.object).resolve(&name)?;
    let reference = property.value.as_str()?;
    (!reference.is_empty()).then(|| files::resolve(&map.directory, reference))
}

/// Creates a door of `size` cells whose top left cell is `cell`.
///
/// It is shifted to stay within the map, and up or left as far as needed to clear walls while it still covers `cell`.
pub fn create_door(map: &Map, level: Option<&Level>, class: &Name, size: DVec2, cell: IVec2) -> Object {
    let cell_count = size.ceil().as_ivec2().min(IVec2::splat(MAX_CLEARANCE));
    let is_free = |other: IVec2| {
        let is_wall = level.is_some_and(|level| level.terrain.cell(other).is_some_and(Cell::is_wall));
        !is_wall && (map.infinite || map.cell_bounds().contains(other))
    };
    let mut corners = IRect::new(IVec2::ZERO, cell_count).cells().map(|shift| cell - shift);
    let corner = corners.find(|corner| IRect::new(*corner, cell_count).cells().all(is_free)).unwrap_or(cell);
    let mut center = corner.as_dvec2() + size / 2.0;
    if !map.infinite {
        center = map.cell_bounds().as_rect().keep_inside(center, size);
    }
    let cell_size = map.projection().object_cell;
    Object {
        class: class.clone(),
        position: (center - size / 2.0).round() * cell_size,
        size: size * cell_size,
        ..Object::default()
    }
}

/// Returns the target by which a door of the map at `source_path` reaches `door` in the map at `map_path`. Gives
/// `door` the unique id or name that this needs.
pub fn prepare_door_target(
    map: &mut Map,
    map_path: &Path,
    door: ObjectHandle,
    source_path: &Path,
) -> Option<DoorTarget> {
    let located = locate_object(map, door)?;
    if source_path == map_path {
        let cell = map.projection().cell_at(located.placement.bounds().center());
        return Some(DoorTarget::SameMap { object_id: ensure_unique_id(map, door), cell });
    }
    let base_name = match located.object.name.as_str() {
        "" => format!("{} door", files::stem(source_path)),
        name => name.to_owned(),
    };
    let is_taken = |name: &str| map.objects().any(|other| other.name == name && *other.key != door.object);
    let object_name = Name::from(make_unique_name(&base_name, is_taken));
    edit_objects(map, &[door], |object| object.name = object_name.clone());
    Some(DoorTarget::OtherMap { path: map_path.into(), object_name })
}

/// Returns the direction out of a door in `cell`: the one with most clearance compared with its opposite.
pub fn find_exit_direction(level: &Level, cell: IVec2) -> Option<Direction> {
    let measure_clearance = |step: IVec2| {
        (1..=MAX_CLEARANCE).take_while(|&distance| level.terrain.cell(cell + step * distance).is_none()).count() as i32
    };
    let get_advantage = |direction: &Direction| {
        let step = direction.vector().as_ivec2();
        measure_clearance(step) - measure_clearance(-step)
    };
    Direction::ALL.into_iter().max_by_key(get_advantage).filter(|direction| get_advantage(direction) > 0)
}

/// Points `door` at `target`, and clears its other destination properties. `facing` is stored only if the door has
/// none and its kind has no choice for keeping the player's direction.
pub fn set_door_target(
    map: &mut Map,
    project: &Project,
    door: ObjectHandle,
    target: &DoorTarget,
    facing: Option<Direction>,
) {
    let Some(located) = locate_object(map, door) else { return };
    let Some(kind) = located.get_kind(map, project) else { return };
    let get_property = |field| kind.property_for("door", field);
    // A kind that declares a field for the column belongs to a game that reads cells rather than links.
    let has_cell_fields = get_property("x").is_some_and(|name| kind.kind.fields.contains_key(&name));
    let mut values = match target {
        DoorTarget::SameMap { object_id, cell } => {
            let mut values = vec![("target", PropertyValue::Object(*object_id))];
            if has_cell_fields {
                values.push(("x", PropertyValue::Int(cell.x.into())));
                values.push(("y", PropertyValue::Int(cell.y.into())));
            }
            values
        }
        DoorTarget::OtherMap { path, object_name } => vec![
            ("map", PropertyValue::File(files::reference(&map.directory, path).into())),
            ("arrive_at", PropertyValue::String(object_name.clone())),
        ],
    };
    let mut fields = vec!["target", "map", "arrive_at", "x", "y", "camera_x", "camera_y"];
    if let Some(direction) = facing
        && let Some(name) = get_property("facing").filter(|name| located.object.properties.get(name).is_none())
        && let Some(field) = kind.kind.fields.get(&name).filter(|field| !field.values.contains(&"same".into()))
        && let Some(word) = field.values.iter().find(|word| direction.word().starts_with(word.as_str()))
    {
        fields.insert(0, "facing");
        values.push(("facing", PropertyValue::String(word.clone())));
    }
    let properties: Vec<_> = fields.into_iter().filter_map(|field| Some((field, get_property(field)?))).collect();
    edit_objects(map, &[door], |object| {
        for (field, name) in &properties {
            match values.iter().find(|(other, _)| other == field) {
                Some((_, value)) => object.properties.set(name, value.clone()),
                None => object.properties.remove(name),
            }
        }
    });
}
