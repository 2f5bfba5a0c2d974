//! Reading the CSS that editors write: `style` attributes, and the simple rules of a pasted style sheet.

use std::collections::HashMap;

use cssparser::{Delimiter, Delimiters, ParseError, Parser, Token};
use scraper::node::Element;
use scraper::{ElementRef, Html};

/// Later selectors are ignored. A long Word document has a few hundred.
const MAX_SELECTORS: usize = 5_000;
/// Further classes of an element are ignored.
const MAX_CLASSES: usize = 32;
/// A rule is read again for each element that it selects, so a longer value in a style sheet is ignored.
const MAX_RULE_VALUE_BYTES: usize = 256;

/// The properties that decide what the writer saw. No other is read.
const PROPERTIES: [&str; 39] = [
    "background-clip",
    "background-color",
    "background-image",
    "clip",
    "clip-path",
    "color",
    "display",
    "flex-grow",
    "font-family",
    "font-size",
    "font-style",
    "font-weight",
    "grid-area",
    "height",
    "left",
    "list-style-type",
    "margin-left",
    "margin-top",
    "min-height",
    "min-width",
    "opacity",
    "overflow-x",
    "overflow-y",
    "padding-bottom",
    "padding-left",
    "padding-top",
    "position",
    "scale",
    "text-align",
    "text-decoration",
    "text-indent",
    "text-shadow",
    "text-stroke-width",
    "top",
    "transform",
    "vertical-align",
    "visibility",
    "white-space",
    "width",
];

/// Each property once, with the value that came last.
#[derive(Clone, Default)]
pub struct Declarations<'a>(Vec<(&'static str, &'a str)>);

impl<'a> Declarations<'a> {
    pub fn get(&self, property: &str) -> Option<&'a str> {
        self.0.iter().find(|(name, _)| *name == property).map(|(_, value)| *value)
    }

    pub fn is(&self, property: &str, keyword: &str) -> bool {
        self.get(property).is_some_and(|value| value.eq_ignore_ascii_case(keyword))
    }

    pub fn is_any(&self, property: &str, keywords: &[&str]) -> bool {
        keywords.iter().any(|keyword| self.is(property, keyword))
    }

    /// See [`pixels`].
    pub fn length(&self, property: &str) -> Option<f32> {
        self.get(property).and_then(pixels)
    }

    /// Whether line breaks in the source show, if this says either way.
    pub fn keeps_lines(&self) -> Option<bool> {
        let keeps = self.is_any("white-space", &["pre", "pre-wrap", "pre-line", "break-spaces"]);
        (keeps || self.is_any("white-space", &["normal", "nowrap"])).then_some(keeps)
    }

    /// A shorthand or another name of a property is stored under the name in [`PROPERTIES`].
    pub fn set(&mut self, property: &str, value: &'a str) {
        match property {
            "background" => {
                self.set("background-color", value);
                self.set("background-image", value);
            }
            "margin" => {
                let [top, _, _, left] = sides(value);
                self.set("margin-top", top);
                self.set("margin-left", left);
            }
            "padding" => {
                let [top, _, bottom, left] = sides(value);
                self.set("padding-top", top);
                self.set("padding-bottom", bottom);
                self.set("padding-left", left);
            }
            "overflow" => {
                let [across, down, ..] = sides(value);
                self.set("overflow-x", across);
                self.set("overflow-y", down);
            }
            "flex" => self.set("flex-grow", sides(value)[0]),
            "margin-inline-start" => self.set("margin-left", value),
            "padding-inline-start" => self.set("padding-left", value),
            "text-decoration-line" => self.set("text-decoration", value),
            "-webkit-background-clip" => self.set("background-clip", value),
            "-webkit-transform" => self.set("transform", value),
            "-webkit-text-stroke" | "-webkit-text-stroke-width" | "text-stroke" => {
                let is_width =
                    |part: &&str| pixels(part).is_some() || ["thin", "medium", "thick"].contains(part);
                self.set("text-stroke-width", value.split_ascii_whitespace().find(is_width).unwrap_or("0"));
            }
            // What Chrome copies in place of `white-space`.
            "white-space-collapse" => match value {
                "preserve" | "break-spaces" => self.set("white-space", "pre-wrap"),
                "preserve-breaks" => self.set("white-space", "pre-line"),
                _ => self.set("white-space", "normal"),
            },
            "max-height" if pixels(value) == Some(0.0) => self.set("height", value),
            "max-width" if pixels(value) == Some(0.0) => self.set("width", value),
            "font" => {
                let size =
                    value.split([' ', '/']).find(|part| *part == "0" || part.ends_with(['x', 't', 'm']));
                self.set("font-size", size.unwrap_or("medium"));
            }
            _ => {
                if let Some(name) = PROPERTIES.into_iter().find(|name| *name == property) {
                    self.0.retain(|(earlier, _)| *earlier != name);
                    self.0.push((name, value));
                }
            }
        }
    }

    /// `css` is a `style` attribute, or the inside of a rule.
    pub fn add_text(&mut self, css: &'a str) {
        let mut parser = Parser::new(css);
        while !parser.is_exhausted() {
            let Some((property, value)) = read_through(&mut parser, Delimiter::Semicolon).split_once(':')
            else {
                continue;
            };
            let value = value.trim();
            let value =
                value.strip_suffix("important").map_or(value, |rest| rest.trim_end_matches([' ', '!']));
            if !value.is_empty() {
                self.set(&property.trim().to_ascii_lowercase(), value);
            }
        }
    }

    fn add(&mut self, later: &Self) {
        for (property, value) in &later.0 {
            self.set(property, value);
        }
    }
}

/// The text up to the next `end` that is not in a string or in brackets. The parser moves past that `end`.
fn read_through<'a>(parser: &mut Parser<'a>, end: Delimiters) -> &'a str {
    parser.skip_whitespace();
    let text = parser.parse_until_after(end, read_rest);
    text.unwrap_or_default()
}

fn read_rest<'a>(parser: &mut Parser<'a>) -> Result<&'a str, ParseError<()>> {
    let start = parser.position();
    while parser.next().is_ok() {}
    Ok(parser.slice_from(start))
}

/// Top, right, bottom and left, from the one to four values of a shorthand such as `padding`.
fn sides(shorthand: &str) -> [&str; 4] {
    // The spaces within `calc(…)` do not separate values.
    let mut depth = 0;
    let values = shorthand.split(|c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0 && c.is_ascii_whitespace()
    });
    match Vec::from_iter(values.filter(|value| !value.is_empty()).take(5))[..] {
        [all] => [all; 4],
        [top, side] => [top, side, top, side],
        [top, side, bottom] => [top, side, bottom, side],
        [top, right, bottom, left] => [top, right, bottom, left],
        _ => ["0"; 4],
    }
}

/// Like [`pixels`], but not for a share of the parent or of the screen.
pub fn absolute_pixels(length: &str) -> Option<f32> {
    pixels(length).filter(|_| !length.ends_with(['%', 'w', 'W']))
}

/// About how long a length is, in ordinary text on a page 600 pixels wide.
pub fn pixels(length: &str) -> Option<f32> {
    let mut parser = Parser::new(length);
    let pixels = match parser.next().ok()? {
        Token::Number { value, .. } if *value == 0.0 => 0.0,
        Token::Percentage { unit_value, .. } => unit_value * 600.0,
        Token::Dimension { value, unit, .. } => {
            let unit_pixels = match unit.to_ascii_lowercase().as_str() {
                "px" => 1.0,
                "pt" => 96.0 / 72.0,
                "em" | "rem" | "pc" => 16.0,
                "ch" | "ex" => 8.0,
                "vw" => 6.0,
                "mm" => 96.0 / 25.4,
                "cm" => 96.0 / 2.54,
                "in" => 96.0,
                _ => return None,
            };
            value * unit_pixels
        }
        _ => return None,
    };
    parser.is_exhausted().then_some(pixels)
}

/// The address of the first picture in a background.
pub fn url_in(background: &str) -> Option<String> {
    let mut parser = Parser::new(background);
    while !parser.is_exhausted() {
        if let Ok(url) = parser.try_parse(Parser::expect_url) {
            return Some(url.to_string());
        }
        parser.next().ok()?;
    }
    None
}

/// The rules for `p`, `.title` and `p.title`, which is how Word and WPS write their paragraph styles.
#[derive(Default)]
pub struct StyleSheet<'a> {
    /// By tag and class, of which one may be empty.
    rules: HashMap<(&'a str, &'a str), Declarations<'a>>,
    selectors_read: usize,
}

impl<'a> StyleSheet<'a> {
    pub fn of(page: &'a Html) -> Self {
        let mut sheet = Self::default();
        let elements = page.tree.root().descendants().filter_map(ElementRef::wrap);
        let styles = elements
            .filter(|element| element.value().name() == "style" && element.attr("media") != Some("print"));
        for css in styles.flat_map(|style| style.children()).filter_map(|child| child.value().as_text()) {
            sheet.add_text(css);
        }
        sheet
    }

    fn add_text(&mut self, css: &'a str) {
        // Word wraps its sheet in an HTML comment.
        let mut parser = Parser::new(css.trim_start().trim_start_matches("<!--"));
        while self.selectors_read < MAX_SELECTORS {
            parser.skip_whitespace();
            let before_block = Delimiter::CurlyBracketBlock | Delimiter::Semicolon;
            let selectors = parser.parse_until_before(before_block, read_rest).unwrap_or_default();
            match parser.next() {
                Ok(Token::CurlyBracketBlock) => {}
                Ok(_) => continue,
                Err(_) => return,
            }
            let block = parser.parse_nested_block(read_rest).unwrap_or_default();
            if selectors.starts_with('@') {
                continue;
            }
            let mut declarations = Declarations::default();
            declarations.add_text(block);
            declarations.0.retain(|(_, value)| value.len() <= MAX_RULE_VALUE_BYTES);
            for selector in selectors.split(',').map(str::trim).take(MAX_SELECTORS) {
                // A selector of any other form gives a key that no element asks for.
                let key = selector.split_once('.').unwrap_or((selector, ""));
                self.rules.entry(key).or_default().add(&declarations);
                self.selectors_read += 1;
            }
        }
    }

    /// Adds the rules that select `element`, the more specific ones last.
    pub fn apply(&self, element: &'a Element, declarations: &mut Declarations<'a>) {
        let tag = element.name();
        let of_class = classes(element).map(|class| ("", class));
        let of_both = classes(element).map(|class| (tag, class));
        for key in [(tag, "")].into_iter().chain(of_class).chain(of_both) {
            if let Some(rule) = self.rules.get(&key) {
                declarations.add(rule);
            }
        }
    }
}

pub fn classes(element: &Element) -> impl Iterator<Item = &str> {
    element.attr("class").unwrap_or_default().split_ascii_whitespace().take(MAX_CLASSES)
}
