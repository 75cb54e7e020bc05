//! Generates Tiled projects with random classes, enums, templates and tile properties.

use std::fmt::Write;

use fastrand::Rng;
use serde_json::{Value, json};

use super::ExportFixture;
use crate::support::in_tree;

const USAGES: [&str; 8] = ["property", "map", "layer", "object", "tile", "tileset", "wangcolor", "wangset"];
const OWNER_CLASSES: [&str; 5] = ["", "Lamp", "lamp", "Crate", "Value1"];
const PROPERTY_NAMES: [&str; 6] = ["a", "b", "name", "d", "É", "f"];
const ENUM_VALUES: [&str; 3] = ["north", "east", "south"];
/// The name, storage type and `valuesAsFlags` of each enum.
const ENUMS: [(&str, &str, bool); 4] =
    [("Word", "string", false), ("Index", "int", false), ("Words", "string", true), ("Mask", "int", true)];
const SHAPES: [&str; 6] = ["", "", "<ellipse/>", "<capsule/>", "<point/>", r#"<polygon points="0,0 8,0 4,6"/>"#];

#[derive(Clone)]
struct RandomProperty {
    name: &'static str,
    type_name: &'static str,
    custom_type: String,
    scalar: Value,
    children: Vec<Self>,
}

impl RandomProperty {
    /// Formats the property as a class member in a project file.
    fn to_json(&self) -> Value {
        let mut json = json!({ "type": self.type_name, "value": self.value_to_json() });
        for (key, text) in [("name", self.name), ("propertyType", &self.custom_type)] {
            if !text.is_empty() {
                json[key] = json!(text);
            }
        }
        json
    }

    fn value_to_json(&self) -> Value {
        match self.type_name {
            "class" => {
                Value::Object(self.children.iter().map(|child| (child.name.into(), child.value_to_json())).collect())
            }
            "list" => self.children.iter().map(Self::to_json).collect(),
            _ => self.scalar.clone(),
        }
    }

    fn to_xml(&self) -> String {
        let Self { name, type_name, custom_type, scalar, children } = self;
        let (element, mut attributes) =
            if name.is_empty() { ("item", String::new()) } else { ("property", format!(r#"name="{name}""#)) };
        write!(attributes, r#" type="{type_name}""#).unwrap();
        if !custom_type.is_empty() {
            write!(attributes, r#" propertytype="{custom_type}""#).unwrap();
        }
        match *type_name {
            "class" => format!("<{element} {attributes}>{}</{element}>", format_properties(children)),
            "list" => {
                format!("<{element} {attributes}>{}</{element}>", children.iter().map(Self::to_xml).collect::<String>())
            }
            _ => format!(
                r#"<{element} {attributes} value="{}"/>"#,
                scalar.as_str().map_or(scalar.to_string(), Into::into)
            ),
        }
    }
}

fn format_properties(properties: &[RandomProperty]) -> String {
    if properties.is_empty() {
        return String::new();
    }
    format!("<properties>{}</properties>", properties.iter().map(RandomProperty::to_xml).collect::<String>())
}

struct ProjectGenerator {
    random: Rng,
    /// The members of the property classes `Value0`, `Value1` and so on. Each may contain the earlier ones.
    value_classes: Vec<Vec<RandomProperty>>,
}

impl ProjectGenerator {
    fn generate_property(&mut self, name: &'static str, depth: usize) -> RandomProperty {
        let (type_name, custom_type) = match self.random.usize(..12) {
            // A tile's `name` is its text in CSV.
            _ if name == "name" => ("string", String::new()),
            index @ 0..7 => (["string", "int", "float", "bool", "color", "file", "object"][index], String::new()),
            7 if depth < 3 => ("list", String::new()),
            8 | 9 if depth < 3 && !self.value_classes.is_empty() => {
                ("class", format!("Value{}", self.random.usize(..self.value_classes.len())))
            }
            // The stored type need not be the enum's storage type.
            _ => (self.random.choice(["string", "int"]).unwrap(), self.random.choice(ENUMS).unwrap().0.into()),
        };
        self.generate_value(
            &RandomProperty { name, type_name, custom_type, scalar: Value::Null, children: Vec::new() },
            depth,
        )
    }

    /// Returns a property with the name and type of `declaration` and a random value.
    fn generate_value(&mut self, declaration: &RandomProperty, depth: usize) -> RandomProperty {
        let mut property = RandomProperty { children: Vec::new(), ..declaration.clone() };
        match declaration.type_name {
            "string" => property.scalar = json!(self.random.choice(["", "north", "east", "south,north", "other"])),
            "int" | "object" => property.scalar = json!(self.random.u32(..8)),
            "float" => property.scalar = json!(f64::from(self.random.i32(-8..8)) / 4.0),
            "bool" => property.scalar = json!(self.random.bool()),
            "color" => property.scalar = json!(self.random.choice(["", "#ff102030", "#80ffffff"])),
            "file" => property.scalar = json!(self.random.choice(["", "a.wav", "../sounds/b.wav"])),
            "list" => {
                property.children = (0..self.random.usize(..3)).map(|_| self.generate_property("", depth + 1)).collect()
            }
            _ => {
                let class_index: usize = declaration.custom_type["Value".len()..].parse().unwrap();
                for mut member in self.value_classes[class_index].clone() {
                    // Tiled 1.12.1 fails to convert an integer member that it has read from JSON.
                    if ENUMS
                        .iter()
                        .any(|(name, storage_type, _)| *name == member.custom_type && *storage_type == "string")
                    {
                        member.type_name = "string";
                    }
                    if self.random.bool() {
                        property.children.push(self.generate_value(&member, depth + 1));
                    }
                }
            }
        }
        property
    }

    fn generate_properties(&mut self, max_count: usize) -> Vec<RandomProperty> {
        let count = self.random.usize(..=max_count);
        let names = self.random.choose_multiple(PROPERTY_NAMES, count);
        names.into_iter().map(|name| self.generate_property(name, 0)).collect()
    }

    /// Returns the class attribute and the properties of an owner, up to and excluding its other children.
    fn generate_owner(&mut self, class_attribute: &str) -> String {
        let class = self.random.choice(OWNER_CLASSES).unwrap();
        format!(r#"{class_attribute}="{class}">{}"#, format_properties(&self.generate_properties(3)))
    }

    fn generate_project_file(&mut self) -> Value {
        let mut types = Vec::new();
        for (name, storage_type, is_flags) in ENUMS {
            types.push(json!({ "type": "enum", "name": name, "storageType": storage_type, "values": ENUM_VALUES, "valuesAsFlags": is_flags }));
        }
        for name in ["Value0", "Value1", "Value2", "Lamp", "Lamp", "Crate"] {
            let members = self.generate_properties(4);
            let mut usages: Vec<_> = USAGES[1..].iter().filter(|_| self.random.bool()).collect();
            let member_list: Vec<_> = members.iter().map(RandomProperty::to_json).collect();
            if name.starts_with("Value") {
                usages.push(&USAGES[0]);
                self.value_classes.push(members);
            }
            types.push(json!({ "type": "class", "name": name, "useAs": usages, "members": member_list }));
        }
        self.random.shuffle(&mut types);
        for (id, custom_type) in (1..).zip(&mut types) {
            custom_type["id"] = json!(id);
        }
        json!({ "folders": ["."], "propertyTypes": types })
    }

    fn generate_tileset(&mut self, attributes: &str, directory: &str) -> String {
        let mut xml = format!(
            r#"<tileset {attributes} tilewidth="16" tileheight="16" tilecount="4" columns="2" {}"#,
            self.generate_owner("class")
        );
        write!(xml, r#"<image source="{directory}art/sheet.png" width="32" height="32"/>"#).unwrap();
        for id in 0..3 {
            write!(xml, r#"<tile id="{id}" {}"#, self.generate_owner("type")).unwrap();
            if self.random.bool() {
                let shape = if self.random.bool() {
                    format!(r#"template="{directory}templates/shape.tx""#)
                } else {
                    r#"width="4" height="4""#.into()
                };
                // The embedded tileset may be converted to JSON, where Tiled loses a collision layer's properties.
                let max_count = usize::from(!attributes.contains("firstgid"));
                let layer = format_properties(&self.generate_properties(max_count));
                let object = self.generate_owner("type");
                write!(xml, r#"<objectgroup draworder="index" id="2">{layer}<object id="1" x="1" y="2" {shape} {object}</object></objectgroup>"#).unwrap();
            }
            xml += "</tile>";
        }
        let [set, color] = ["class"; 2].map(|attribute| self.generate_owner(attribute));
        write!(xml, r##"<wangsets><wangset name="set" type="corner" tile="-1" {set}<wangcolor name="color" color="#ff0000" tile="-1" probability="1" {color}</wangcolor></wangset></wangsets></tileset>"##).unwrap();
        xml
    }

    fn generate_object(&mut self, id: u32) -> String {
        let mut attributes = self.random.choice(["", r#"name="""#, r#"name="own""#]).unwrap().to_owned();
        attributes += self.random.choice(["", r#" width="5" height="7""#, r#" rotation="90" opacity="0.5""#]).unwrap();
        let mut shape = "";
        match self.random.usize(..5) {
            0 => attributes += r#" template="../templates/shape.tx""#,
            1 => attributes += r#" template="../templates/tile.tx""#,
            2 => write!(attributes, r#" template="../templates/tile.tx" gid="{}""#, self.random.u32(1..=8)).unwrap(),
            3 => write!(attributes, r#" gid="{}""#, self.random.u32(1..=8) | (self.random.u32(..4) << 30)).unwrap(),
            _ => shape = self.random.choice(SHAPES).unwrap(),
        }
        format!(r#"<object id="{id}" x="{id}" y="16" {attributes} {}{shape}</object>"#, self.generate_owner("type"))
    }

    fn generate_map(&mut self) -> String {
        let orientation = self.random.choice([r#""orthogonal""#, r#""isometric""#, r#""oblique" skewx="4""#]).unwrap();
        let map = self.generate_owner("class");
        let tileset = self.generate_tileset(r#"firstgid="5" name="embedded""#, "../");
        let [group, tile_layer, image_layer, object_layer] =
            ["class"; 4].map(|attribute| self.generate_owner(attribute));
        let cells = [(); 4].map(|()| (self.random.u32(1..=8) | (self.random.u32(..8) << 29)).to_string()).join(",");
        let objects: String = (1..=10).map(|id| self.generate_object(id)).collect();
        format!(
            r#"<map version="1.12" orientation={orientation} renderorder="right-down" width="2" height="2" tilewidth="16" tileheight="16" nextlayerid="6" nextobjectid="11" {map}
<tileset firstgid="1" source="../art/deep/first.tsx"/>{tileset}
<layer id="5" name="a/b" width="2" height="2"><data encoding="csv">0,1,0,6</data></layer>
<group id="1" name="group" {group}<layer id="2" name="tiles" width="2" height="2" {tile_layer}<data encoding="csv">{cells}</data></layer>
<imagelayer id="3" name="image" {image_layer}<image source="../art/sheet.png" width="32" height="32"/></imagelayer>
<objectgroup id="4" name="objects" {object_layer}{objects}</objectgroup></group></map>"#
        )
    }
}

/// Writes a project with `p.tiled-project` and `maps/map.tmx`, whose other files are in several directories.
pub fn generate_project(seed: u64) -> ExportFixture {
    let fixture = ExportFixture::empty();
    let mut generator = ProjectGenerator { random: Rng::with_seed(seed), value_classes: Vec::new() };
    fixture.write("p.tiled-project", &generator.generate_project_file().to_string());
    for name in ["first", "second"] {
        fixture.write(
            &format!("art/deep/{name}.tsx"),
            &generator.generate_tileset(&format!(r#"name="{name}""#), "../../"),
        );
    }
    std::fs::copy(in_tree("tests/cases/use-as/sheet.png"), fixture.path("art/sheet.png")).unwrap();
    let shape = generator.random.choice(SHAPES).unwrap();
    let object =
        format!(r#"<object name="shape" width="8" height="6" {}{shape}</object>"#, generator.generate_owner("type"));
    fixture.write("templates/shape.tx", &format!("<template>{object}</template>"));
    let tileset = format!(
        r#"<tileset firstgid="1" source="../art/deep/{}.tsx"/>"#,
        generator.random.choice(["first", "second"]).unwrap()
    );
    let object = format!(
        r#"<object gid="{}" width="16" height="16" {}</object>"#,
        generator.random.u32(1..=4),
        generator.generate_owner("type")
    );
    fixture.write("templates/tile.tx", &format!("<template>{tileset}{object}</template>"));
    fixture.write("maps/map.tmx", &generator.generate_map());
    fixture
}
