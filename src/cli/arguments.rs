//! The commands and their options.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Args, Parser, Subcommand};

use crate::export::FORMATS;
use crate::project::starter::STARTERS;
use crate::project::{PRESETS, known_preset};

const EXAMPLES: &str = "\
Examples:
  playtile                                      Open the editor
  playtile new my-game --template platformer    Make a starter project
  playtile check my-game                        List its problems
  playtile test my-game                         Replay its playtests
  playtile export my-game dist --format bundle  Export it as a folder that stands alone
  playtile play dist                            Play that

Exit status: 0 fine; 1 the answer is no; 2 bad usage, or a file that cannot be read or written.";

/// A level editor for Tiled maps with the game running inside it.
#[derive(Parser)]
#[command(name = "playtile", version, after_help = EXAMPLES, subcommand_precedence_over_arg = true)]
pub struct Arguments {
    /// Maps or project folders to open in the editor.
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// Play by this preset, whatever the map and its project say.
    #[arg(long, global = true, value_name = "NAME", value_parser = preset)]
    pub(super) preset: Option<String>,
    #[command(subcommand)]
    pub(super) command: Option<Command>,
}

fn examples(commands: &[&str]) -> String {
    commands.iter().fold("Examples:".into(), |text, command| text + "\n  playtile " + command)
}

fn preset(name: &str) -> Result<String, String> {
    known_preset(name)
        .map(String::from)
        .ok_or_else(|| format!("the presets are {}, or a .json file", PRESETS.join(", ")))
}

fn positive(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|number| *number > 0.0 && *number < 1e9)
        .ok_or_else(|| "it must be a number above 0".into())
}

fn pair(text: &str) -> Result<[i32; 2], String> {
    let (width, height) = text.split_once('x').unwrap_or((text, text));
    width.parse().and_then(|width| Ok([width, height.parse()?])).map_err(|_| "it must be a size such as 16x24".into())
}

#[derive(Subcommand)]
pub enum Command {
    /// Play a map, a project or an exported bundle in a window.
    #[command(after_help = examples(&["play my-game"]))]
    Play {
        /// A map or a folder.
        path: PathBuf,
    },
    /// Make a starter project with art, levels and playtests.
    #[command(after_help = examples(&["new my-game --template platformer"]))]
    New {
        /// The folder to make.
        #[arg(value_name = "DIR")]
        directory: PathBuf,
        /// The kind of game.
        #[arg(long, default_value = STARTERS[0].name)]
        #[arg(value_parser = PossibleValuesParser::new(STARTERS.iter().map(|entry| PossibleValue::new(entry.name).help(entry.about))))]
        template: String,
    },
    /// Save a map as TMX or TMJ, by the new file's extension, with nothing dropped.
    #[command(after_help = examples(&["convert my-game/meadow.tmx meadow.tmj"]))]
    Convert {
        /// The map to read.
        #[arg(value_name = "IN")]
        input: PathBuf,
        /// The map to write.
        #[arg(value_name = "OUT")]
        output: PathBuf,
    },
    /// List the objects, layers, tiles and cells that match a query, one on each line. Exits with 1 if there are none.
    #[command(after_help = examples(&["find my-game coin", "find my-game class:door --json"]))]
    Find {
        /// A map, a world or a project directory.
        path: PathBuf,
        /// Words to find in names, classes, property names and values. A word may be name:TEXT, class:TEXT,
        /// property:TEXT, value:TEXT, NAME=VALUE or tile:TILESET:ID.
        #[arg(allow_negative_numbers = true)]
        query: String,
        /// Print a JSON array instead of lines.
        #[arg(long)]
        json: bool,
    },
    /// List what changed between two versions of a map, by layer, cell, object and property. Exits with 1 if anything did.
    #[command(after_help = examples(&["diff my-game/meadow.tmx my-game/meadow.tmx"]))]
    Diff {
        /// The old version.
        old: PathBuf,
        /// The new version.
        new: PathBuf,
        /// Print a JSON array instead of lines.
        #[arg(long)]
        json: bool,
        /// Also draw the new version with the changes marked.
        #[arg(long, value_name = "OUT.png")]
        image: Option<PathBuf>,
    },
    /// Merge two versions of a map, as a merge driver for git. Exits with 1 if there are conflicts.
    #[command(after_help = examples(&["merge my-game/meadow.tmx my-game/meadow.tmx my-game/meadow.tmx --out merged.tmx"]))]
    Merge {
        /// The version that both started from; git's %O.
        base: PathBuf,
        /// Our version; git's %A.
        ours: PathBuf,
        /// Their version; git's %B.
        theirs: PathBuf,
        /// The map to write. Without it, OURS is replaced.
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// Where the map is in the project, so that its tilesets are found; git's %P.
        #[arg(long, value_name = "NAME")]
        path: Option<PathBuf>,
    },
    /// Apply automapping rules to a whole map, and save it.
    #[command(after_help = examples(&["automap my-game/meadow.tmx --rules rules.txt --out decorated.tmx"]))]
    Automap {
        /// The map to read.
        map: PathBuf,
        /// A rules file or one rule map. Without it: rules.txt beside the map, or else the Tiled project's rules file.
        #[arg(long, value_name = "FILE")]
        rules: Option<PathBuf>,
        /// The map to write. Without it, the map is saved in place.
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// The seed of random choices. Without it: the map's property AutomapSeed, or else 0.
        #[arg(long, value_name = "N")]
        seed: Option<u64>,
    },
    /// Make a project from an LDtk project, which is not changed.
    #[command(after_help = examples(&["import caves.ldtk caves"]))]
    Import {
        /// The .ldtk file to read.
        file: PathBuf,
        /// The directory to write. It must have none of the new files.
        #[arg(value_name = "DIR")]
        directory: PathBuf,
    },
    /// Write a map or a project as files for a game.
    #[command(after_help = examples(&["export my-game dist --format bundle", "export my-game/meadow.tmx web/meadow.json"]))]
    Export {
        /// A map or a project folder.
        path: PathBuf,
        /// The file or folder to write.
        #[arg(value_name = "OUT")]
        output: PathBuf,
        /// Without it: tmx, json or tiled-csv by the extension of OUT, and otherwise bundle.
        #[arg(long)]
        #[arg(value_parser = PossibleValuesParser::new(FORMATS.iter().map(|entry| PossibleValue::new(entry.name).help(entry.about))))]
        format: Option<String>,
        /// Also replace files that are not an earlier export. Sources are never replaced.
        #[arg(long)]
        force: bool,
    },
    /// Draw a map or a world as a PNG file. The options are those of tmxrasterizer.
    #[command(after_help = examples(&["render --size 1024 --hide-object-layers my-game/meadow.tmx meadow.png"]))]
    Render(Box<Render>),
    /// List the frames of a sprite atlas: name, x, y, width, height, and how each is packed.
    #[command(after_help = examples(&["atlas my-game/art/platformer/sprites.json --extract frames"]))]
    Atlas(Atlas),
    /// List the problems of maps, and how to fix each.
    #[command(after_help = examples(&["check my-game", "check my-game/meadow.tmx --json", "check my-game --whole-game"]))]
    Check {
        /// Maps or project folders.
        #[arg(default_value = ".", value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Print a JSON array instead of lines.
        #[arg(long)]
        json: bool,
        /// Also play the game to find unreachable maps, unobtainable items and softlocks.
        #[arg(long)]
        whole_game: bool,
        /// Write the replay of each softlock to this directory.
        #[arg(long, value_name = "DIR", requires = "whole_game")]
        out: Option<PathBuf>,
        /// How long to search each game.
        #[arg(long, value_name = "N", default_value_t = 120.0, value_parser = positive, requires = "whole_game")]
        seconds: f64,
    },
    /// Play an inputs file and print the outcome.
    #[command(after_help = examples(&["run my-game/meadow.tmx --inputs my-game/meadow.win.inputs"]))]
    Run {
        /// A map, or a folder whose first map is meant.
        map: PathBuf,
        /// Lines of `TICKS BUTTONS`, such as `150 right+run`.
        #[arg(long, value_name = "FILE")]
        inputs: PathBuf,
        /// Print only a CSV of every entity after every tick.
        #[arg(long)]
        trace: bool,
    },
    /// Replay the recorded playtests.
    #[command(after_help = examples(&["test my-game"]))]
    Test {
        /// Maps, project folders or inputs files.
        #[arg(default_value = ".", value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Search for inputs that win a level or a whole game.
    #[command(after_help = examples(&["solve my-game/meadow.tmx --out my-game/meadow.found.inputs", "solve my-game --whole-game"]))]
    Solve {
        /// A map, or a folder whose first map is meant.
        map: PathBuf,
        /// Search across maps, from the start map to a win.
        #[arg(long)]
        whole_game: bool,
        /// Write the inputs here, as a playtest, instead of printing them.
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// How long to search.
        #[arg(long, value_name = "N", default_value_t = 20.0, value_parser = positive)]
        seconds: f64,
    },
    /// Print a completion script for a shell.
    #[command(after_help = examples(&["completions bash > playtile.bash"]))]
    Completions {
        /// The shell.
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// Returns the maps, worlds or project directories that the command reads.
    pub fn get_input_paths(&self) -> &[PathBuf] {
        match self {
            Self::Play { path, .. }
            | Self::Export { path, .. }
            | Self::Run { map: path, .. }
            | Self::Solve { map: path, .. } => std::slice::from_ref(path),
            Self::Check { paths, .. } | Self::Test { paths, .. } => paths,
            _ => &[],
        }
    }
}

#[derive(Args)]
pub struct Render {
    /// The map or world to draw.
    pub map: PathBuf,
    /// The picture to write.
    #[arg(value_name = "OUT.png")]
    pub output: PathBuf,
    /// Scale the picture by this factor.
    #[arg(short, long, value_parser = positive)]
    pub scale: Option<f64>,
    /// Draw each tile this many pixels wide and high. It overrules --scale.
    #[arg(short, long, value_name = "SIZE")]
    pub tilesize: Option<u32>,
    /// Shrink the picture to fit a square of this side. It overrules both.
    #[arg(long)]
    pub size: Option<u32>,
    /// Accepted for tmxrasterizer's sake: outlines are always smooth.
    #[arg(short, long)]
    pub anti_aliasing: bool,
    /// Scale by nearest neighbour.
    #[arg(long)]
    pub no_smoothing: bool,
    /// Also draw hidden layers.
    #[arg(long)]
    pub ignore_visibility: bool,
    /// Leave out the layer of this name. May be repeated.
    #[arg(long, value_name = "NAME")]
    pub hide_layer: Vec<String>,
    /// Draw only the layers so named. May be repeated.
    #[arg(long, value_name = "NAME")]
    pub show_layer: Vec<String>,
    /// Leave out the objects of this name. May be repeated.
    #[arg(long, value_name = "NAME")]
    pub hide_object: Vec<String>,
    /// Draw only the objects so named. May be repeated.
    #[arg(long, value_name = "NAME")]
    pub show_object: Vec<String>,
    /// Leave out tile layers.
    #[arg(long)]
    pub hide_tile_layers: bool,
    /// Leave out object layers.
    #[arg(long)]
    pub hide_object_layers: bool,
    /// Leave out image layers.
    #[arg(long)]
    pub hide_image_layers: bool,
    /// Show animated tiles as they are after this many milliseconds.
    #[arg(long, value_name = "MS", default_value_t = 0)]
    pub advance_animations: u64,
    /// Draw entities as their sprites and zones in their colours, as the editor does.
    #[arg(long)]
    pub kinds: bool,
}

#[derive(Args)]
pub struct Atlas {
    /// The atlas, or with --grid an image.
    pub file: PathBuf,
    /// The image, where the atlas does not lead to it. Repeat it for each page.
    #[arg(long, value_name = "FILE")]
    pub image: Vec<PathBuf>,
    /// Write each frame to this folder as a PNG, upright and at its untrimmed size.
    #[arg(long, value_name = "DIR")]
    pub extract: Option<PathBuf>,
    /// Cut a plain image into frames of this size, such as 16x24.
    #[arg(long, value_name = "WxH", value_parser = pair)]
    pub grid: Option<[i32; 2]>,
}
