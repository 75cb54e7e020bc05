//! A kind's sprite: an entity's collision box, and the animation frames from the project's atlases.

use egui::{Align2, CollapsingHeader, FontId, ScrollArea, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, vec2};

use super::clip_list::ClipList;
use crate::editor::Editor;
use crate::editor::commands::kind_values::{KindValue, choose_pose_clip, get_kind_box, set_kind_box, set_kind_value};
use crate::editor::commands::kinds::set_kind_sprite;
use crate::editor::edit::kinds::get_sprite_prefix;
use crate::editor::tab::TabMut;
use crate::editor::workflows::atlases::ask_add_atlas;
use crate::engine::POSES;
use crate::geometry;
use crate::geometry::DVec2;
use crate::map::Name;
use crate::project::{Kind, KindMatch, ResizeMode, SpriteRule};
use crate::ui::render::meshes::{MeshSink, paint_sprite};
use crate::ui::render::surface::Surface;
use crate::ui::render::textures::Textures;
use crate::ui::theme::{ROW_HEIGHT, SUCCESS_COLOR, get_backdrop_color};
use crate::ui::widgets::buttons::{format_icon_label, show_icon_button};
use crate::ui::widgets::cards::{paint_corner_badge, show_captioned_card};
use crate::ui::widgets::fields::{edit_bool, edit_keyword, edit_number, edit_option, edit_pair};
use crate::ui::widgets::rows::{reserve_icon_space, show_labelled_row};
use crate::ui::widgets::text::{matches_search, show_search_field};

/// The size of a clip's card with a two-line caption.
const CLIP_CARD_SIZE: Vec2 = vec2(68.0, 70.0);

/// The state of the sprite panel.
#[derive(Default)]
pub struct SpriteEditor {
    search: String,
    clip_list: ClipList,
    /// The pose to which a clicked clip is assigned. `None` assigns it to all poses.
    pose: Option<&'static str>,
    /// The preview transform, which is frozen while the box is dragged.
    drag_surface: Option<Surface>,
}

impl SpriteEditor {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, textures: &mut Textures, kind_match: KindMatch) {
        let Some(mut tab) = editor.active_tab_mut() else { return };
        let project = tab.project().clone();
        let rule = &kind_match.kind.sprite;
        self.show_preview(ui, &mut tab, textures, kind_match);
        let values = if kind_match.is_zone {
            self.pose = None;
            show_zone_rows(ui, rule)
        } else {
            self.show_value_rows(ui, kind_match.kind)
        };
        for value in values {
            set_kind_value(&mut tab, kind_match, value);
        }
        let atlas = tab
            .view
            .tool_options
            .atlas
            .clone()
            .and_then(|name| project.sprites.atlases.iter().position(|(atlas_name, ..)| *atlas_name == name));
        let mut is_add_atlas_clicked = false;
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.allocate_ui(vec2(130.0, ROW_HEIGHT), |ui| show_search_field(ui, &mut self.search, "Search frames"));
            let atlases = &project.sprites.atlases;
            let options = atlases.iter().enumerate().map(|(index, (name, ..))| (Some(index), name.as_str()));
            let options = std::iter::once((None, "all atlases")).chain(options);
            if let Some(index) =
                reserve_icon_space(ui, 1, |ui| ui.name_inputs("Atlas", |ui| edit_option(ui, atlas, options)))
            {
                tab.view.tool_options.atlas = index.map(|index| atlases[index].0.clone());
            }
            is_add_atlas_clicked = show_icon_button(ui, "plus", "Add an atlas").clicked();
        });
        let clips: Vec<_> = self
            .clip_list
            .get_entries(&project.sprites)
            .iter()
            .filter_map(|entry| Some((project.sprites.clips.get_index(entry.clip_index)?, entry.caption.as_str())))
            .filter(|((name, clip), _)| {
                atlas.is_none_or(|atlas| clip.atlas == atlas)
                    && (self.search.is_empty() || matches_search(name, &self.search))
            })
            .collect();
        let pose_rule = self.pose.and_then(|pose| rule.poses.get(pose));
        let is_current = |name: &Name| match pose_rule {
            Some(pose_rule) => *name == pose_rule.frames || pose_rule.listed().any(|frame_name| frame_name == name),
            None => self.pose.is_none() && (*name == rule.name || get_sprite_prefix(name) == rule.name),
        };
        if self.pose.is_some() {
            ui.weak("Shift+click adds a frame to the animation.");
        }
        match (show_clip_grid(ui, textures, &clips, is_current), self.pose) {
            (Some(name), None) => set_kind_sprite(&mut tab, kind_match.name, name),
            (Some(name), Some(pose)) => {
                choose_pose_clip(&mut tab, kind_match, pose, name, ui.input(|input| input.modifiers.any()))
            }
            (None, _) => {}
        }
        if is_add_atlas_clicked {
            ask_add_atlas(editor);
        }
    }

    /// Shows the rows for the box, the sprite and the selected pose of `kind`. Returns the edited values.
    fn show_value_rows(&mut self, ui: &mut Ui, kind: &Kind) -> Vec<KindValue<'static>> {
        let rule = &kind.sprite;
        let mut values = Vec::new();
        let size = show_labelled_row(ui, "Box", "In sixteenths of a tile.", |ui| {
            edit_pair(ui, kind.size, Some([1.0, 4096.0]))
        });
        values.extend(size.map(KindValue::BoxSize));
        CollapsingHeader::new("Scale, resizing and facing")
            .show_unindented(ui, |ui| values.extend(show_drawing_rows(ui, rule)));
        let options = std::iter::once((None, "all poses")).chain(POSES.map(|pose| (Some(pose), pose)));
        let help = "The pose that a click below gives frames to.";
        if let Some(pose) = show_labelled_row(ui, "Frames for", help, |ui| edit_option(ui, self.pose, options)) {
            self.pose = pose;
        }
        let Some(pose) = self.pose else { return values };
        let pose_rule = rule.poses.get(pose);
        show_labelled_row(ui, "Frame length", "Seconds, or px if it goes by distance.", |ui| {
            if let Some(is_by_distance) = edit_flag(ui, "by distance", pose_rule.is_some_and(|rule| rule.by_distance)) {
                values.push(KindValue::PoseByDistance { pose, is_by_distance });
            }
            if let Some(length) =
                edit_number(ui, pose_rule.and_then(|rule| rule.length).unwrap_or(0.15), Some([0.01, 20.0]))
            {
                values.push(KindValue::PoseFrameLength { pose, length });
            }
        });
        values
    }

    /// Shows the collision box over the sprite. A drag sets a new box and compensates the sprite offset.
    fn show_preview(&mut self, ui: &mut Ui, tab: &mut TabMut, textures: &mut Textures, kind_match: KindMatch) {
        let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 120.0), Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Canvas, true, "Box over the sprite"));
        painter.rect_filled(response.rect, 4, get_backdrop_color(ui));
        let project = tab.project().clone();
        let collision_box = get_kind_box(kind_match.kind);
        let animation =
            project.sprites.look(&kind_match.kind.sprite, self.pose.unwrap_or(POSES[0]), kind_match.kind.sprite.faces);
        let seconds = if response.hovered() && animation.is_some_and(|animation| animation.clip.sprites.len() > 1) {
            ui.ctx().request_repaint();
            ui.input(|input| input.time)
        } else {
            0.0
        };
        let place_sprite = |seconds: f64| {
            animation.as_ref().map(|animation| {
                let sprite = animation.sprite(seconds, seconds * 60.0);
                (sprite, animation.place(sprite, collision_box))
            })
        };
        let extent = place_sprite(0.0).map_or(collision_box, |(_, sprite_transform)| {
            geometry::Rect::new(DVec2::ZERO, DVec2::ONE).transformed(sprite_transform).union(collision_box)
        });
        let fitted = Surface::fitting(ui, response.rect.shrink(16.0), extent, 12.0);
        self.drag_surface = response.is_pointer_button_down_on().then(|| self.drag_surface.unwrap_or(fitted));
        let surface = self.drag_surface.unwrap_or(fitted);
        if let Some((sprite, sprite_transform)) = place_sprite(seconds) {
            MeshSink::new(&painter, textures, surface).picture(&sprite.picture, sprite.frame.area, sprite_transform);
        }
        painter.text(
            response.rect.left_top() + vec2(6.0, 3.0),
            Align2::LEFT_TOP,
            if animation.is_some() { &kind_match.kind.sprite.name } else { "No sprite. Click a frame below." },
            FontId::proportional(11.0),
            ui.visuals().text_color(),
        );
        if kind_match.is_zone {
            return;
        }
        painter.rect(
            surface.to_window_rect(collision_box),
            0,
            SUCCESS_COLOR.gamma_multiply(0.15),
            Stroke::new(1.5, SUCCESS_COLOR),
            StrokeKind::Middle,
        );
        painter.text(
            response.rect.left_bottom() + vec2(6.0, -3.0),
            Align2::LEFT_BOTTOM,
            "Drag to draw the box",
            FontId::proportional(11.0),
            ui.visuals().text_color(),
        );
        let Some(drag_points) = ui
            .input(|input| input.pointer.press_origin())
            .zip(response.interact_pointer_pos())
            .filter(|_| response.dragged())
        else {
            return;
        };
        let new_box =
            geometry::Rect::around([drag_points.0, drag_points.1].map(|pos| surface.to_map_position(pos).round()));
        set_kind_box(tab, kind_match, new_box, place_sprite(0.0).map(|(sprite, _)| sprite));
    }
}

/// Shows the rows for the scale of a sprite and for how it follows a size. Returns the edited values.
fn show_sizing_rows(ui: &mut Ui, rule: &SpriteRule) -> Vec<KindValue<'static>> {
    let scale = show_labelled_row(ui, "Sprite scale", "", |ui| edit_number(ui, rule.scale, Some([0.01, 20.0])));
    let help = "How the art fills a zone, or an entity that has a size of its own.";
    let mode = show_labelled_row(ui, "When resized", help, |ui| edit_keyword(ui, rule.resize));
    let mut values = Vec::from_iter(scale.map(KindValue::SpriteScale));
    values.extend(mode.map(KindValue::SpriteResize));
    if rule.resize == ResizeMode::NineSlice {
        let help = "The width and height of the edges that keep their size, in pixels of the frame.";
        let border = show_labelled_row(ui, "Border", help, |ui| edit_pair(ui, rule.border, Some([0.0, 4096.0])));
        values.extend(border.map(KindValue::SpriteBorder));
    }
    values
}

fn edit_flag(ui: &mut Ui, label: &str, mut is_set: bool) -> Option<bool> {
    ui.checkbox(&mut is_set, label).changed().then_some(is_set)
}

/// Shows the rows for how an entity's sprite is sized, ordered and turned. Returns the edited values.
fn show_drawing_rows(ui: &mut Ui, rule: &SpriteRule) -> Vec<KindValue<'static>> {
    let mut values = show_sizing_rows(ui, rule);
    let floor =
        show_labelled_row(ui, "On the floor", "It is drawn behind all other entities.", |ui| edit_bool(ui, rule.floor));
    values.extend(floor.map(KindValue::SpriteFloor));
    let facing =
        show_labelled_row(ui, "Drawn facing", "The way that the art looks.", |ui| edit_keyword(ui, rule.faces));
    values.extend(facing.map(KindValue::SpriteFacing));
    show_labelled_row(ui, "To turn round", "How the art is made to face the way that the entity goes.", |ui| {
        values.extend(edit_flag(ui, "mirror", rule.mirrors).map(KindValue::SpriteMirrors));
        ui.add_space(6.0);
        values.extend(edit_flag(ui, "rotate", rule.turns).map(KindValue::SpriteRotates));
    });
    values
}

/// Shows the rows for the sprite of a zone kind, if it has one. Returns the edited values.
fn show_zone_rows(ui: &mut Ui, rule: &SpriteRule) -> Vec<KindValue<'static>> {
    if rule.name.is_empty() {
        return Vec::new();
    }
    let mut values = show_sizing_rows(ui, rule);
    if ui.button(format_icon_label("x", "Remove the sprite")).clicked() {
        values.push(KindValue::NoSprite);
    }
    values
}

/// Shows `clips` as a grid of cards, and returns the name of the clicked one.
fn show_clip_grid<'c>(
    ui: &mut Ui,
    textures: &mut Textures,
    clips: &[((&'c Name, &crate::project::Clip), &str)],
    is_current: impl Fn(&Name) -> bool,
) -> Option<&'c Name> {
    ui.spacing_mut().item_spacing = Vec2::splat(4.0);
    let columns = ((ui.available_width() + 4.0) / (CLIP_CARD_SIZE.x + 4.0)).max(1.0) as usize;
    let mut clicked_name = None;
    let mut show_card = |ui: &mut Ui, name: &'c Name, clip: &crate::project::Clip, caption: &str| {
        let card = show_captioned_card(ui, CLIP_CARD_SIZE, [name, caption], is_current(name), |ui, rect| {
            paint_sprite(ui, textures, &clip.sprites[0], rect);
            if clip.sprites.len() > 1 {
                paint_corner_badge(ui, rect, "film");
            }
        });
        if card.clicked() {
            clicked_name = Some(name);
        }
    };
    ScrollArea::vertical().auto_shrink(false).show_rows(
        ui,
        CLIP_CARD_SIZE.y,
        clips.len().div_ceil(columns),
        |ui, rows| {
            for row in clips.chunks(columns).skip(rows.start).take(rows.len()) {
                ui.horizontal_top(|ui| {
                    for ((name, clip), caption) in row {
                        show_card(ui, name, clip, caption);
                    }
                });
            }
        },
    );
    clicked_name
}
