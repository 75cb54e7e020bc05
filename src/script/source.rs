//! A lexical view of a script, for what Rhai's syntax tree does not expose: comments, literals and lines.

use std::collections::{BTreeMap, BTreeSet};

use crate::Keyword;
use crate::engine::{Button, Symbol, intern};

/// The length in bytes above which a string literal cannot be the name of a pose, a state or an event.
const MAX_SYMBOL_LENGTH: usize = 64;
const KEYWORDS: [&str; 18] = [
    "break", "const", "continue", "do", "else", "false", "fn", "for", "if", "in", "let", "loop", "private", "return",
    "switch", "throw", "true", "while",
];

/// The lexical category of a [`Token`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are the standard terms")]
pub enum TokenKind {
    Comment,
    String,
    Number,
    Keyword,
    Identifier,
    Whitespace,
    Punctuation,
}

/// A piece of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    /// Its category.
    pub kind: TokenKind,
    /// Its text, with any quotes.
    pub text: &'a str,
}

/// Returns the length of the string or character literal at the start of `text`, which may be unterminated.
fn measure_literal(text: &str, quote: char) -> usize {
    let mut characters = text.char_indices().skip(1);
    while let Some((index, character)) = characters.next() {
        if character == quote || (character == '\n' && quote != '`') {
            return index + 1;
        }
        if character == '\\' && quote != '`' {
            characters.next();
        }
    }
    text.len()
}

/// Splits `source` into tokens whose concatenation is `source`. It accepts any text, and does not look into
/// interpolated strings.
pub fn tokenize(mut source: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let first = source.chars().next()?;
        let measure_run = |predicate: fn(char) -> bool| source.find(|next| !predicate(next)).unwrap_or(source.len());
        let (kind, length) = match first {
            '/' if source.starts_with("//") => (TokenKind::Comment, measure_run(|next| next != '\n')),
            '/' if source.starts_with("/*") => {
                (TokenKind::Comment, source[2..].find("*/").map_or(source.len(), |index| index + 4))
            }
            '"' | '\'' | '`' => (TokenKind::String, measure_literal(source, first)),
            '0'..='9' => (TokenKind::Number, measure_run(|next| next.is_ascii_alphanumeric() || "._".contains(next))),
            _ if first.is_alphabetic() || first == '_' => {
                let length = measure_run(|next| next.is_alphanumeric() || next == '_');
                (if KEYWORDS.contains(&&source[..length]) { TokenKind::Keyword } else { TokenKind::Identifier }, length)
            }
            _ if first.is_whitespace() => (TokenKind::Whitespace, measure_run(char::is_whitespace)),
            _ => (TokenKind::Punctuation, first.len_utf8()),
        };
        let text;
        (text, source) = source.split_at(length);
        Some(Token { kind, text })
    })
}

/// A function, or a top-level constant or variable.
struct Definition {
    line: u32,
    /// The text of the `///` comments above it.
    help: String,
}

/// The facts that are read from the text of a script.
#[derive(Default)]
pub(super) struct SourceIndex {
    /// The text of the `//!` comments.
    pub help: String,
    /// The short string literals, sorted.
    pub literals: Vec<Symbol>,
    /// The buttons that the script may read.
    pub buttons: Vec<Button>,
    /// Every word of the source, also those in interpolated strings.
    words: BTreeSet<String>,
    definitions: BTreeMap<String, Definition>,
}

impl SourceIndex {
    pub fn new(source: &str) -> Self {
        let words = source.split(|character: char| !character.is_alphanumeric() && character != '_');
        let mut index = Self { words: words.map(String::from).collect(), ..Self::default() };
        let mut line = 1;
        let mut block_depth = 0;
        let mut pending_help = String::new();
        let mut code = Vec::<&str>::new();
        for Token { kind, text } in tokenize(source) {
            match kind {
                TokenKind::Whitespace => {}
                TokenKind::Comment => {
                    index.help.extend(text.strip_prefix("//!").map(str::trim_end));
                    pending_help.extend(text.strip_prefix("///").map(str::trim_end));
                }
                _ => {
                    block_depth += i32::from(text == "{") - i32::from(text == "}");
                    if block_depth == 0 && matches!(code.last(), Some(&("fn" | "let" | "const"))) {
                        index.definitions.insert(text.into(), Definition { line, help: pending_help.trim().into() });
                    }
                    if kind != TokenKind::Keyword {
                        pending_help.clear();
                    }
                    code.push(text);
                }
            }
            line += text.matches('\n').count() as u32;
        }
        index.help = index.help.trim().into();
        let literals = code.iter().filter_map(|text| strip_quotes(text)).filter(|text| text.len() <= MAX_SYMBOL_LENGTH);
        index.literals = literals.collect::<BTreeSet<_>>().into_iter().map(intern).collect();
        index.buttons = find_buttons(&code, &index.literals);
        index
    }

    /// Whether `word` occurs anywhere in the source.
    pub fn has_word(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    /// Returns the line on which the function, constant or variable `name` is defined.
    pub fn find_line(&self, name: &str) -> Option<u32> {
        self.definitions.get(name).map(|definition| definition.line)
    }

    /// Returns the doc comment of the constant `name`.
    pub fn get_help(&self, name: &str) -> &str {
        self.definitions.get(name).map_or("", |definition| &definition.help)
    }
}

fn strip_quotes(text: &str) -> Option<&str> {
    ['"', '`'].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
}

/// Returns the buttons that the calls among the tokens of `code` read.
fn find_buttons(code: &[&str], literals: &[Symbol]) -> Vec<Button> {
    let mut buttons = Vec::new();
    let mut has_computed_argument = false;
    for &[function, parenthesis, argument] in code.array_windows() {
        match (function, parenthesis) {
            ("get_input_x", "(") => buttons.extend([Button::Left, Button::Right]),
            ("get_input_y", "(") => buttons.extend([Button::Up, Button::Down]),
            ("is_button_held", "(") if argument == ")" => buttons.push(Button::Action),
            ("is_button_held" | "is_button_pressed" | "is_button_released", "(") => match strip_quotes(argument) {
                Some(word) => buttons.extend(Button::from_word(word)),
                None => has_computed_argument = true,
            },
            _ => {}
        }
    }
    if has_computed_argument {
        buttons.extend(literals.iter().filter_map(|word| Button::from_word(word)));
    }
    buttons
}
