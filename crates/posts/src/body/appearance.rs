//! How an element looked to the writer, and the inline style that gives readers the same.

use scraper::node::Element;

use super::colour::Colour;
use super::css::{self, Declarations, StyleSheet, pixels};

/// Quill's deepest indent. More would push the text off a phone.
const MAX_INDENT_PIXELS: f32 = 27.0 * 16.0;
/// Pages hide text by moving it at least this far out.
const OFF_SCREEN_PIXELS: f32 = -999.0;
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
    sheet.apply(element, &mut style);
    style.add_text(element.attr("style").unwrap_or_default());
    // The source of a WeChat article hides its whole text, and a script then shows it.
    if element.id() == Some("js_content") {
        style.add_text("visibility:visible;opacity:1");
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

/// Whether it hides the element with all that is in it.
pub fn hides_all(style: &Declarations) -> bool {
    let length = |property| style.get(property).and_then(pixels);
    let is_clipped =
        style.is("overflow", "hidden") && [length("height"), length("width")].contains(&Some(0.0));
    // A box of no height, with padding in percent, is how pages give a picture its proportions.
    let has_padding = style.get("padding-bottom").and_then(pixels).is_some_and(|padding| padding > 0.0);
    let mut offsets = ["left", "top", "margin-left", "text-indent"].into_iter().filter_map(length);
    style.is("display", "none")
        || style.get("opacity").is_some_and(|opacity| opacity.trim_end_matches('%').parse() == Ok(0.0_f32))
        || (is_clipped && !has_padding)
        || offsets.any(|offset| offset <= OFF_SCREEN_PIXELS)
}

/// What an element passes on to its content. Readers are taken to have dark text on a white page.
#[derive(Clone, Copy)]
pub struct Appearance<'a> {
    pub is_visible: bool,
    /// Word draws the bullets of lists with the letters of this font.
    pub is_wingdings: bool,
    /// Layouts set a size of 0 on a box, and a real one on the text inside.
    has_no_font_size: bool,
    /// The text was transparent, or was given the colour of its own background.
    has_no_ink: bool,
    /// The text is cut out of its background, so a transparent colour does not hide it.
    is_cut_out: bool,
    /// The writer's text colour.
    wanted_colour: Option<Colour<'a>>,
    /// The readers' text colour.
    colour: Colour<'a>,
    background: Colour<'a>,
}

impl<'a> Appearance<'a> {
    pub const PAGE: Appearance<'static> = Appearance {
        is_visible: true,
        is_wingdings: false,
        has_no_font_size: false,
        has_no_ink: false,
        is_cut_out: false,
        wanted_colour: None,
        colour: Colour::BLACK,
        background: Colour::WHITE,
    };

    pub fn shows_text(&self) -> bool {
        self.is_visible && !self.has_no_font_size && !self.has_no_ink
    }

    /// That of a child `element`, with the `style` attribute to store for it.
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
            self.is_wingdings = family.trim_matches(['"', '\'']).eq_ignore_ascii_case("wingdings");
        }
        let mut kept = self.apply_colours(style);
        kept.extend(layout(element, style));
        kept.retain(|(_, value)| is_one_value(value));
        let kept = Vec::from_iter(kept.into_iter().map(|(property, value)| format!("{property}:{value}")));
        (self, kept.join(";"))
    }

    /// Keeps the writer's text colour wherever it can be read. It cannot be where it needed a background that is
    /// gone: a picture, a dark theme, or a box that was not copied with it.
    fn apply_colours(&mut self, style: &Declarations<'a>) -> Vec<(&'static str, &'a str)> {
        let colour_of = |property| style.get(property).and_then(Colour::first_in);
        self.is_cut_out |= style.is("background-clip", "text");
        let background = ["background-color", "background-image"]
            .into_iter()
            .filter_map(colour_of)
            .find(|background| self.is_visible && !self.is_cut_out && !background.is_transparent());
        let colour = colour_of("color");
        if let Some(colour) = colour {
            let has_picture = style
                .get("background-image")
                .is_some_and(|image| image.contains("url(") || image.contains("gradient("));
            let is_like_background =
                !has_picture && background.is_some_and(|background| colour.is_same_as(background));
            self.has_no_ink = is_like_background || (colour.is_transparent() && !self.is_cut_out);
            self.wanted_colour = Some(colour);
        }
        let mut kept = Vec::new();
        if let Some(background) = background {
            self.background = background.over(self.background);
            self.has_no_ink &= colour.is_some() || self.wanted_colour.is_some_and(Colour::is_transparent);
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

    // Quill writes every kind of list as `ol`.
    let bullet = match element.attr("data-list").filter(|_| element.name() == "li") {
        Some("bullet") => Some("disc"),
        Some("checked") => Some("'☑ '"),
        Some("unchecked") => Some("'☐ '"),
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
