//! Object labels, and arrows for object references.

use egui::{Color32, FontId, Rect, pos2, vec2};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::editor::edit::objects::{LocatedObject, find_objects, locate_objects};
use crate::editor::edit::prefab_marker::is_bookkeeping_property;
use crate::editor::tools::Scope;
use crate::geometry;
use crate::map::{Content, ElementKey, Map, Object, PropertyValue, Shape};
use crate::project::KindMatch;
use crate::render::Scene;
use crate::ui::canvas::overlays::Overlay;
use crate::ui::theme::to_color32;

/// With more visible objects than this, no labels are drawn.
const MAX_LABELLED_COUNT: usize = 300;
/// Labels avoid covering objects smaller than this, in square points.
const MAX_AVOIDED_AREA: f32 = 4500.0;
/// A text that more visible objects than this share is shown once, with their count.
const MAX_REPEAT_COUNT: usize = 3;
/// The fraction of the canvas that labels may cover, apart from those of selected and hovered objects.
const MAX_COVERED_FRACTION: f32 = 0.04;
const MAX_TEXT_LENGTH: usize = 40;

/// The label of one object, before it is positioned.
struct ObjectLabel {
    key: ElementKey,
    text: String,
    /// The bounds of the object in the window.
    rect: Rect,
    color: Color32,
    is_named: bool,
    /// Whether the object is selected or under the pointer.
    is_focused: bool,
}

fn get_label_text(map: &Map, object: &Object, kind: Option<KindMatch>) -> String {
    let zone_name = kind.filter(|kind| kind.is_zone).map(|kind| kind.name);
    let text = match (zone_name, object.name.as_str()) {
        (Some(zone_name), "") if !object.class.is_empty() && object.class != *zone_name => {
            format!("{zone_name}: {}", object.class)
        }
        (Some(zone_name), "") => zone_name.to_string(),
        (Some(zone_name), name) if !name.contains(zone_name.as_str()) => format!("{zone_name}: {name}"),
        (None, "") if kind.is_none() && map.tile_of(object).is_none() => object.class.to_string(),
        (_, name) => name.into(),
    };
    text.chars().take(MAX_TEXT_LENGTH).collect()
}

/// Keeps one of each group of repeated labels, and all focused ones. Returns them with the most informative first.
fn merge_repeated_labels(mut labels: Vec<ObjectLabel>) -> Vec<ObjectLabel> {
    let mut counts = FxHashMap::<String, usize>::default();
    for label in &labels {
        *counts.entry(label.text.clone()).or_default() += 1;
    }
    labels.sort_by_key(|label| (!label.is_focused, counts[&label.text], !label.is_named));
    let mut merged_texts = FxHashSet::default();
    labels.retain_mut(|label| {
        let count = counts[&label.text];
        if label.is_focused || count <= MAX_REPEAT_COUNT {
            return true;
        }
        let is_first = merged_texts.insert(label.text.clone());
        label.text = format!("{} ×{count}", label.text);
        is_first
    });
    labels
}

/// A reference from one object to another.
struct LinkArrow {
    /// The id of the target object.
    id: u32,
    /// The bounds of the source object.
    bounds: geometry::Rect,
    color: Color32,
    /// Whether the target is a path that the source follows relative to its own position.
    is_route: bool,
}

impl Overlay<'_> {
    pub(super) fn paint_labels_and_links(&self, scene: &Scene) {
        let map = scene.map;
        let projection = scene.map.projection();
        let rules = &scene.project.rules;
        let mut visible_objects = Vec::new();
        for placed in map.placed_layers().into_iter().filter(|placed| placed.visible) {
            let Content::Objects(content) = &placed.layer.content else { continue };
            let nearby_objects =
                map.objects_in(&content.objects, self.area.translated(-placed.offset)).map(|(_, object)| object);
            let nearby_objects = nearby_objects.take(MAX_LABELLED_COUNT + 1).collect::<Vec<_>>();
            let get_kind = rules.kinds_on(map, placed.layer);
            if visible_objects.len() + nearby_objects.len() > MAX_LABELLED_COUNT {
                return;
            }
            for object in nearby_objects.into_iter().filter(|object| object.visible) {
                let kind = get_kind(object);
                let bounds = map.place(&projection, object).bounds().translated(placed.offset);
                visible_objects.push((object, kind, bounds, to_color32(scene.color_of(object, kind, content))));
            }
        }
        let links = visible_objects.iter().flat_map(|(object, kind, bounds, color)| {
            object.properties.iter().filter_map(move |property| match property.value {
                PropertyValue::Object(id) if id != 0 && !is_bookkeeping_property(&property.name) => {
                    let is_route = kind
                        .and_then(|kind_match| kind_match.property_for("follow_path", "path"))
                        .is_some_and(|name| name == property.name);
                    Some(LinkArrow { id, bounds: *bounds, color: *color, is_route })
                }
                _ => None,
            })
        });
        self.paint_links(map, links.collect());
        let avoided_rects: Vec<Rect> = visible_objects
            .iter()
            .map(|(_, _, bounds, _)| self.surface.to_window_rect(*bounds).shrink(1.0))
            .filter(|rect| rect.area() < MAX_AVOIDED_AREA)
            .collect();
        let mut labels = Vec::new();
        for (object, kind, bounds, color) in visible_objects {
            let text = get_label_text(map, object, kind);
            let rect = self.surface.to_window_rect(bounds);
            let is_legible =
                projection.tile_size.max_element() * self.surface.points_per_unit() >= 8.0 || rect.width() >= 60.0;
            if !text.is_empty() && is_legible && self.painter.clip_rect().intersects(rect) {
                let is_named = !object.name.is_empty();
                labels.push(ObjectLabel { key: *object.key, text, rect, color, is_named, is_focused: false });
            }
        }
        self.mark_focused_labels(&mut labels);
        self.paint_labels(merge_repeated_labels(labels), &avoided_rects);
    }

    /// Marks the label of the smallest object under the pointer, and those of a small selection.
    fn mark_focused_labels(&self, labels: &mut [ObjectLabel]) {
        let selection = &self.tab.view.selection;
        if selection.objects.len() <= MAX_REPEAT_COUNT {
            for label in &mut *labels {
                label.is_focused = selection.contains_object(label.key);
            }
        }
        let tools = self.editor.tools();
        let Some(pointer) = tools.pointer().filter(|_| tools.tool_type().scope == Scope::Objects) else { return };
        let position = self.surface.to_window_position(pointer.position);
        let hovered_labels = labels.iter_mut().filter(|label| label.rect.expand(4.0).contains(position));
        if let Some(label) = hovered_labels.min_by(|a, b| a.rect.area().total_cmp(&b.rect.area())) {
            label.is_focused = true;
        }
    }

    /// Paints `labels` in their order, skipping those that would overlap another or exceed the area limit.
    fn paint_labels(&self, labels: Vec<ObjectLabel>, avoided_rects: &[Rect]) {
        let mut label_rects: Vec<Rect> = Vec::new();
        let mut remaining_area = self.painter.clip_rect().area() * MAX_COVERED_FRACTION;
        for ObjectLabel { key, text, rect, color, is_focused, .. } in labels {
            if remaining_area < 0.0 && !is_focused {
                break;
            }
            let galley = self.painter.layout_no_wrap(text, FontId::proportional(11.0), Color32::WHITE);
            let size = galley.size() + vec2(8.0, 2.0);
            let fits_inside = rect.width() > 2.0 * size.x && rect.height() > 3.0 * size.y;
            let inner_position = fits_inside.then(|| rect.min.max(self.painter.clip_rect().min) + vec2(2.0, 2.0));
            // Avoids the resize and rotation handles of a single selected object.
            let outer_positions =
                if self.tab.view.selection.objects.len() == 1 && self.tab.view.selection.contains_object(key) {
                    [rect.left_bottom() + vec2(0.0, 10.0), rect.right_top() + vec2(10.0, 0.0)]
                } else {
                    [rect.min - vec2(0.0, size.y + 1.0), rect.left_bottom() + vec2(0.0, 1.0)]
                };
            let clip_rect = self.painter.clip_rect();
            let candidates = inner_position.into_iter().chain(outer_positions).map(|corner| {
                Rect::from_min_size(
                    pos2(corner.x.min(clip_rect.right() - size.x).max(clip_rect.left()), corner.y),
                    size,
                )
            });
            let free_candidates = candidates.filter(|label_rect| {
                clip_rect.contains(label_rect.center())
                    && !label_rects.iter().any(|other| other.intersects(*label_rect))
            });
            let Some(label_rect) = free_candidates
                .min_by_key(|label_rect| avoided_rects.iter().any(|other| other.intersects(*label_rect)))
            else {
                continue;
            };
            self.painter.rect_filled(label_rect, 3, color.lerp_to_gamma(Color32::BLACK, 0.55).gamma_multiply(0.9));
            self.painter.galley(label_rect.min + vec2(4.0, 1.0), galley, Color32::WHITE);
            label_rects.push(label_rect);
            remaining_area -= label_rect.area();
        }
    }

    fn paint_links(&self, map: &Map, links: Vec<LinkArrow>) {
        if links.is_empty() {
            return;
        }
        let target_ids: FxHashSet<u32> = links.iter().map(|link| link.id).collect();
        let targets = find_objects(map, |object| target_ids.contains(&object.id));
        let targets: FxHashMap<u32, LocatedObject> =
            locate_objects(map, &targets).map(|target| (target.object.id, target)).collect();
        for LinkArrow { id, bounds, color, is_route } in links {
            let from = bounds.center();
            let Some(LocatedObject { object, placement, .. }) = targets.get(&id) else { continue };
            let path = object.shape.points().map(|_| placement.outline(&object.shape)).unwrap_or_default();
            let to = path.first().copied().unwrap_or(placement.bounds().center());
            let route: Vec<_> = path.iter().map(|point| if is_route { point + from - to } else { *point }).collect();
            if !route.is_empty() {
                self.paint_contrast_line(&route, matches!(object.shape, Shape::Polygon(_)), color);
            }
            if let Some(end) = route.last().filter(|_| is_route && matches!(object.shape, Shape::Polyline(_))) {
                self.paint_contrast_line(&bounds.translated(end - from).corners(), true, color.gamma_multiply(0.6));
            }
            if route.first() == Some(&from) || is_route && !route.is_empty() {
                continue;
            }
            let arrowhead_vector = (from - to).normalize_or_zero() * 10.0 / self.surface.points_per_unit();
            self.paint_contrast_line(&[from, to], false, color);
            self.paint_contrast_line(
                &[
                    to + arrowhead_vector + arrowhead_vector.perp() / 2.0,
                    to,
                    to + arrowhead_vector - arrowhead_vector.perp() / 2.0,
                ],
                false,
                color,
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeated_labels_merge_and_focused_ones_come_first() {
        let create_label = |text: &str, is_focused| ObjectLabel {
            key: *Object::default().key,
            text: text.into(),
            rect: Rect::ZERO,
            color: Color32::WHITE,
            is_named: false,
            is_focused,
        };
        let mut labels = Vec::from_iter((0..30).map(|index| create_label("collision", index == 7)));
        labels.extend(["door", "door", "inn"].map(|text| create_label(text, false)));
        let texts = Vec::from_iter(merge_repeated_labels(labels).into_iter().map(|label| label.text));
        assert_eq!(texts, ["collision", "inn", "door", "door", "collision ×30"]);
    }
}
