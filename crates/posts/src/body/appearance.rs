//! How an element looked to the writer, and the inline style that gives readers the same.

use scraper::node::Element;

use super::colour::Colour;
use super::css::{self, Declarations, StyleSheet, pixels};
use super::embeds;
use super::hiding::TextContrast;
use super::symbols::Font;

/// Quill's deepest indent. More would push the text off a phone.
const MAX_INDENT_PIXELS: f32 = 27.0 * 16.0;
/// For the classes `ql-indent-1` to `ql-indent-9`.
const QUILL_INDENTS: [&str; 9] = ["3em", "6em", "9em", "12em", "15em", "18em", "21em", "24em", "27em"];
const QUILL_COLOURS: [(&str, &str); 8] = [
    ("black", "#000"),
    ("white", "#fff"),
    ("red", "#e60000"),
    ("orange", "#f90"),
    ("yellow", "#ff0"),
    ("green", "#008a00"),
    ("blue", "#06c"),
    ("purple", "#93f"),
];

/// All that styles `element`, in the order in which a browser applies it.
pub fn declarations<'a>(element: &'a Element, sheet: &StyleSheet<'a>) -> Declarations<'a> {
    let mut style = Declarations::default();
    for (attribute, value) in element.attrs() {
        match (attribute, element.name()) {
            // On these it places the element, and the sanitiser keeps it.
            ("align", "img" | "table" | "hr") => {}
            ("align", _) => style.set("text-align", value),
            ("bgcolor", _) => style.set("background-color", value),
            ("color", "font") => style.set("color", value),
            ("face", "font") => style.set("font-family", value),
            ("hidden", _) => style.set("display", "none"),
            _ => {}
        }
    }
    for class in css::classes(element).filter_map(|class| class.strip_prefix("ql-")) {
        add_quill_class(class, element.name(), &mut style);
    }
    // The empty list that a style sheet draws as the line numbers of WeChat's code.
    if css::classes(element).any(|class| class == "code-snippet__line-index") {
        style.set("display", "none");
    }
    sheet.apply(element, &mut style);
    style.add_text(element.attr("style").unwrap_or_default());
    // The source of a WeChat article hides its whole text, and a script then shows it.
    if element.id() == Some("js_content") {
        style.add_text("visibility:visible;opacity:1");
    }
    // A picture that loads lazily is also hidden until a script shows it.
    if embeds::is_lazy_picture(element) {
        style.add_text("visibility:inherit;opacity:1");
    }
    style
}

fn add_quill_class<'a>(class: &'a str, tag: &str, style: &mut Declarations<'a>) {
    let (format, value) = class.split_once('-').unwrap_or((class, ""));
    let colour = QUILL_COLOURS.into_iter().find(|(name, _)| *name == value).map(|(_, colour)| colour);
    let indent = value.parse::<usize>().ok().and_then(|level| QUILL_INDENTS.get(level.checked_sub(1)?));
    match (format, colour, indent) {
        ("align", ..) => style.set("text-align", value),
        ("color", Some(colour), _) => style.set("color", colour),
        ("bg", Some(colour), _) => style.set("background-color", colour),
        // Padding would leave the bullet behind.
        ("indent", _, Some(indent)) if tag == "li" => style.set("margin-left", indent),
        ("indent", _, Some(indent)) => style.set("padding-left", indent),
        // The editor's own controls.
        ("ui" | "cursor" | "tooltip" | "clipboard", ..) => style.set("display", "none"),
        _ => {}
    }
}

/// What an element passes on to its content. Readers are taken to have dark text on a white page.
#[derive(Clone, Copy)]
pub struct Appearance<'a> {
    pub is_visible: bool,
    pub font: Font,
    /// The nearest box with a size is as small as an icon.
    pub is_in_small_box: bool,
    /// Line breaks in the source show.
    keeps_lines: bool,
    /// Layouts set a size of 0 on a box, and a real one on the text inside.
    has_no_font_size: bool,
    contrast: TextContrast<'a>,
    /// The writer's text colour.
    wanted_colour: Option<Colour<'a>>,
    /// The readers' text colour.
    colour: Colour<'a>,
    background: Colour<'a>,
}

impl<'a> Appearance<'a> {
    pub const PAGE: Appearance<'static> = Appearance {
        is_visible: true,
        font: Font::Ordinary,
        is_in_small_box: false,
        keeps_lines: false,
        has_no_font_size: false,
        contrast: TextContrast::UNKNOWN,
        wanted_colour: None,
        colour: Colour::BLACK,
        background: Colour::WHITE,
    };

    pub fn shows_text(&self) -> bool {
        self.is_visible && !self.has_no_font_size && self.contrast.is_visible()
    }

    /// Returns the appearance of a child `element`, and the `style` attribute to store for it.
    pub fn of_child(mut self, element: &Element, style: &Declarations<'a>) -> (Self, String) {
        if style.is("visibility", "visible") {
            self.is_visible = true;
        } else if style.is("visibility", "hidden") || style.is("visibility", "collapse") {
            self.is_visible = false;
        }
        if let Some(size) = style.get("font-size") {
            let is_relative = size == "inherit"
                || (size.ends_with(['%', 'm']) && !size.ends_with("rem") && pixels(size).is_some());
            self.has_no_font_size = pixels(size) == Some(0.0) || (self.has_no_font_size && is_relative);
        }
        if let Some(family) = style.get("font-family") {
            self.font = Font::of(family);
        }
        self.is_in_small_box = embeds::is_small(element, style).unwrap_or(self.is_in_small_box);
        self.contrast = self.contrast.of_child(element, style);
        let mut kept = self.apply_colours(style);
        kept.extend(layout(element, style));
        self.keeps_lines |= element.name() == "pre";
        // Articles say `normal` on every paragraph, where it changes nothing.
        if let Some(keeps_lines) = style.keeps_lines().filter(|keeps| *keeps || self.keeps_lines) {
            self.keeps_lines = keeps_lines;
            kept.extend(style.get("white-space").map(|value| ("white-space", value)));
        }
        kept.retain(|(_, value)| is_one_value(value));
        let kept = Vec::from_iter(kept.into_iter().map(|(property, value)| format!("{property}:{value}")));
        (self, kept.join(";"))
    }

    /// Keeps the writer's text colour wherever it can be read. It cannot be where it needed a background that is
    /// gone: a picture, a dark theme, or a box that was not copied with it.
    fn apply_colours(&mut self, style: &Declarations<'a>) -> Vec<(&'static str, &'a str)> {
        let colour_of = |property| style.get(property).and_then(Colour::first_in);
        let background =
            ["background-color", "background-image"].into_iter().filter_map(colour_of).find(|background| {
                self.is_visible && !self.contrast.is_background_clipped && !background.is_transparent()
            });
        let colour = colour_of("color");
        self.wanted_colour = colour.or(self.wanted_colour);
        let mut kept = Vec::new();
        if let Some(background) = background {
            self.background = background.over(self.background);
            kept.push(("background-color", background.css));
        }
        let mut candidates = self.wanted_colour.into_iter().chain([Colour::BLACK]);
        let readable =
            candidates.find(|colour| colour.is_readable_on(self.background)).unwrap_or(Colour::WHITE);
        if Some(readable) == colour || !readable.is_same_as(self.colour) {
            self.colour = readable;
            kept.push(("color", readable.css));
        }
        kept
    }
}

/// Whether it stays within its own declaration, and neither begins another nor swallows the next.
fn is_one_value(value: &str) -> bool {
    !value.contains([';', '*', '\\']) && value.matches('(').count() == value.matches(')').count()
}

/// Alignment, emphasis, indents, bullets and the width of a picture.
fn layout<'a>(element: &Element, style: &Declarations<'a>) -> Vec<(&'static str, &'a str)> {
    let mut kept = Vec::new();
    for property in ["text-align", "font-weight", "font-style", "text-decoration"] {
        kept.extend(style.get(property).map(|value| (property, value)));
    }
    let length = |property| style.get(property).and_then(|value| Some((value, pixels(value)?)));
    let mut indent = 0.0;
    for property in ["margin-left", "padding-left"] {
        if let Some((value, width)) =
            length(property).filter(|(_, width)| *width > 0.0 && *width <= MAX_INDENT_PIXELS)
        {
            indent += width;
            kept.push((property, value));
        }
    }
    // A hanging first line may go back as far as the edge, and no further.
    let first_line =
        length("text-indent").filter(|(_, width)| (-indent - 1.0..=MAX_INDENT_PIXELS).contains(width));
    kept.extend(first_line.map(|(value, _)| ("text-indent", value)));

    // Quill 2 writes every kind of list as `ol`. Quill 1 marks a whole list as checked or not.
    let bullet = match (element.name(), element.attr("data-list"), element.attr("data-checked")) {
        ("li", Some("bullet"), _) => Some("disc"),
        ("li", Some("checked"), _) | ("ul", _, Some("true")) => Some("'☑ '"),
        ("li", Some("unchecked"), _) | ("ul", _, Some("false")) => Some("'☐ '"),
        _ => style
            .get("list-style-type")
            .filter(|kind| kind.chars().all(|c| c.is_ascii_alphabetic() || c == '-')),
    };
    kept.extend(bullet.map(|bullet| ("list-style-type", bullet)));

    if element.name() == "img" {
        if let Some((value, _)) = length("width").filter(|(_, width)| *width > 0.0) {
            kept.extend([("width", value), ("max-width", "100%")]);
            // Or else a `height` attribute would stretch a picture that was narrowed.
            kept.push(("height", "auto"));
        }
        if style.is("display", "block") && style.is("margin-left", "auto") {
            kept.extend([("display", "block"), ("margin-left", "auto"), ("margin-right", "auto")]);
        }
    }
    kept
}
