//! Image references: a child element in XML, a few keys of the owner in JSON.

use super::cell_codec::{decode_base64, encode_base64};
use crate::format::Result;
use crate::format::tree::{Out, Reader, Scalar, When, Writer};
use crate::geometry::{Color, ivec2};
use crate::map::{EmbeddedImage, Image, Name, Syntax, Value};

/// A colour key, which XML spells without `#`.
#[derive(PartialEq)]
struct ColorKey(Color);

impl Scalar for ColorKey {
    const EXPECTED: Option<&'static str> = None;

    fn parse(value: &Value) -> Option<Self> {
        Color::parse(value.as_str()?).map(Self)
    }

    fn spell(&self, syntax: Syntax) -> Value<'_> {
        Value::Text(self.0.to_string().split_off(usize::from(syntax == Syntax::Xml)).into())
    }
}

fn keys(is_xml: bool) -> [&'static str; 4] {
    if is_xml {
        ["source", "trans", "width", "height"]
    } else {
        ["image", "transparentcolor", "imagewidth", "imageheight"]
    }
}

pub fn read(owner: &mut Reader) -> Result<Option<Image>> {
    let image = if owner.is_xml() { owner.nested("image", read_fields)? } else { Some(read_fields(owner)?) };
    Ok(image.filter(|image| *image != Image::default()))
}

fn read_fields(reader: &mut Reader) -> Result<Image> {
    let [source, color_key, width, height] = keys(reader.is_xml());
    // In XML, Tiled prefixes the value with `#`, so a color name is invalid there. It is kept as unknown data.
    let is_xml_name =
        reader.is_xml() && reader.peek(color_key).and_then(Value::as_str).and_then(Color::parse_name).is_some();
    let mut image = Image {
        measured: Default::default(),
        source: reader.get(source)?,
        color_key: if is_xml_name { None } else { reader.get::<Option<ColorKey>>(color_key)?.map(|key| key.0) },
        size: ivec2(reader.get(width)?, reader.get(height)?),
        embedded: None,
    };
    let embed = |reader: &Reader, format: &str, text: &str| match decode_base64(text) {
        Ok(bytes) => Ok(EmbeddedImage { format: format.into(), bytes: bytes.into() }),
        Err(cause) => Err(reader.error(format!("an embedded image: {cause}"))),
    };
    if reader.is_xml() && reader.has_child("data") {
        let format: Name = reader.get("format")?;
        image.embedded = reader.nested("data", |data| {
            data.raw("encoding");
            let text = data.raw(Value::TEXT).unwrap_or_default();
            embed(data, &format, text.as_str().unwrap_or_default())
        })?;
    } else if let Some((format, text)) =
        image.source.strip_prefix("data:image/").and_then(|uri| uri.split_once(";base64,"))
    {
        image.embedded = Some(embed(reader, format, text)?);
        image.source.clear();
    }
    Ok(image)
}

/// `when` says whether JSON names an empty image.
pub fn write<'a>(owner: &mut Writer<'a>, image: Option<&'a Image>, when: When) {
    let blank = Image::default();
    if owner.is_xml() {
        owner.nested("image", image.is_some(), |writer| write_fields(writer, image.unwrap_or(&blank), When::Changed));
    } else {
        owner.flattened("image");
        write_fields(owner, image.unwrap_or(&blank), when);
    }
}

fn write_fields(writer: &mut Writer, image: &Image, when: When) {
    let [source, color_key, width, height] = keys(writer.is_xml());
    let as_element = writer.is_xml() && !(writer.keeps_form() && writer.had("source") && !writer.had("data"));
    let mut location = image.source.clone();
    match &image.embedded {
        Some(embedded) if as_element => {
            writer.computed("format", embedded.format.clone(), Name::default(), When::Changed)
        }
        Some(embedded) => {
            if !writer.keeps_form() {
                writer.output.notes.add(
                    "An embedded image becomes a `data:` URL, which Playtile and browsers show, but Tiled does not",
                );
            }
            location = format!("data:image/{};base64,{}", embedded.format, encode_base64(&embedded.bytes)).into();
        }
        None => {}
    }
    writer.computed(source, location, Name::default(), when);
    writer.computed(color_key, image.color_key.map(ColorKey), None, When::Changed);
    writer.computed(width, image.size.x, 0, When::Changed);
    writer.computed(height, image.size.y, 0, When::Changed);
    if let Some(embedded) = image.embedded.as_ref().filter(|_| as_element) {
        writer.nested("data", true, |data| {
            data.put("encoding", Out::Value(Value::Text("base64".into())));
            data.put(Value::TEXT, Out::Value(Value::Text(encode_base64(&embedded.bytes).into())));
        });
    }
}
