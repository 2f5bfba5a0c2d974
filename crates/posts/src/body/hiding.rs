//! The ways in which a page hides something from its writer. In doubt, a thing counts as seen.

use scraper::node::Element;

use super::colour::Colour;
use super::css::{Declarations, absolute_pixels, pixels};

/// Pages hide text by moving it at least this far out.
const OFF_SCREEN_PIXELS: f32 = -999.0;

/// Whether the style hides the element and all its content.
pub fn hides_all(style: &Declarations) -> bool {
    // A carousel moves its slides by percentages, and each is seen in its turn.
    let mut offsets = ["left", "top", "margin-left", "text-indent"]
        .into_iter()
        .filter_map(|property| absolute_pixels(style.get(property)?));
    style.is("display", "none")
        || style.get("opacity").is_some_and(is_zero)
        || offsets.any(|offset| offset <= OFF_SCREEN_PIXELS)
        || is_collapsed(style)
        || is_scaled_away(style)
        || is_clipped_away(style)
}

fn is_zero(number: &str) -> bool {
    number.trim_end_matches('%').parse() == Ok(0.0_f32)
}

/// A box that has no height or no width, and cuts off what sticks out.
fn is_collapsed(style: &Declarations) -> bool {
    let cuts_off = |overflow| style.is_any(overflow, &["hidden", "clip", "auto", "scroll"]);
    let gives_room = |property| {
        let size = style.get(property).unwrap_or_default();
        size.contains('(') || pixels(size).or(size.parse().ok()).is_some_and(|size| size > 0.0)
    };
    let lacks = |side, others: &[&'static str]| {
        style.length(side) == Some(0.0) && !others.iter().copied().any(gives_room)
    };
    // A box of no height, with padding in percent, is how pages give a picture its proportions.
    (cuts_off("overflow-x") || cuts_off("overflow-y"))
        && (lacks("height", &["padding-top", "padding-bottom", "min-height", "flex-grow"])
            || lacks("width", &["padding-left", "min-width", "flex-grow"]))
}

fn is_scaled_away(style: &Declarations) -> bool {
    let has_zero = |factors| arguments(factors).take(2).any(is_zero);
    let mut transforms = functions(style.get("transform").unwrap_or_default());
    style.get("scale").is_some_and(has_zero)
        || transforms.any(|(name, factors)| {
            matches!(name.as_str(), "scale" | "scalex" | "scaley" | "scale3d") && has_zero(factors)
        })
}

fn is_clipped_away(style: &Declarations) -> bool {
    let mut shapes = ["clip", "clip-path"].into_iter().filter_map(|name| style.get(name)).flat_map(functions);
    shapes.any(|(shape, sizes)| match (shape.as_str(), &Vec::from_iter(arguments(sizes).take(5))[..]) {
        ("rect", [top, right, bottom, left]) => [(top, bottom), (left, right)]
            .into_iter()
            .filter_map(|(start, end)| pixels(start).zip(pixels(end)))
            .any(|(start, end)| end <= start),
        ("inset", [all]) => all.strip_suffix('%').and_then(|share| share.parse().ok()) >= Some(50.0_f32),
        ("circle", [radius, ..]) => pixels(radius) == Some(0.0),
        _ => false,
    })
}

/// The name of each CSS function, in lower case, and what is in its brackets.
fn functions(value: &str) -> impl Iterator<Item = (String, &str)> {
    let calls = value.split(')').filter_map(|call| call.split_once('('));
    calls.map(|(name, inside)| (name.trim().to_ascii_lowercase(), inside))
}

fn arguments(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ' ']).filter(|argument| !argument.is_empty())
}

/// How the writer's text stood out from what was behind it.
#[derive(Clone, Copy)]
pub struct TextContrast<'a> {
    /// `None` if it is not known.
    colour: Option<Colour<'a>>,
    /// `None` if it is not known, or is not one plain colour.
    background: Option<Colour<'a>>,
    has_stroke: bool,
    has_shadow: bool,
    /// The text is cut out of its background, so a transparent colour does not hide it.
    pub is_background_clipped: bool,
}

impl<'a> TextContrast<'a> {
    /// The writer's page may have had a dark theme, or a box that was not copied.
    pub const UNKNOWN: TextContrast<'static> = TextContrast {
        colour: None,
        background: None,
        has_stroke: false,
        has_shadow: false,
        is_background_clipped: false,
    };

    pub fn is_visible(&self) -> bool {
        let is_invisible = self.colour.is_some_and(|colour| {
            colour.is_transparent() || self.background.is_some_and(|behind| colour.is_invisible_on(behind))
        });
        !is_invisible || self.has_stroke || self.has_shadow || self.is_background_clipped
    }

    pub fn of_child(mut self, element: &Element, style: &Declarations<'a>) -> Self {
        let own = |property| {
            style.get(property).filter(|_| !style.is_any(property, &["inherit", "unset", "currentcolor"]))
        };
        // Browsers give these a colour of their own.
        if style.get("color").is_none() && matches!(element.name(), "a" | "mark") {
            self.colour = None;
        }
        if let Some(colour) = own("color") {
            self.colour = Colour::first_in(colour);
        }
        if let Some(width) = own("text-stroke-width") {
            self.has_stroke = width != "initial" && pixels(width) != Some(0.0);
        }
        if let Some(shadow) = own("text-shadow") {
            self.has_shadow = shadow.contains(|c: char| c.is_ascii_digit());
        }
        self.is_background_clipped |= style.is("background-clip", "text");
        self.background = background(style, self.background.filter(|_| !may_overlap(style)));
        self
    }
}

/// Whether the box may lie on something other than its parent, as a caption lies on a photo.
fn may_overlap(style: &Declarations) -> bool {
    let is_pulled = |property| style.length(property).is_some_and(|offset| offset < 0.0);
    style.is_any("position", &["absolute", "fixed"])
        || ["margin-top", "margin-left", "top", "left"].into_iter().any(is_pulled)
        || style.get("transform").is_some_and(|transform| transform.contains('('))
        || style.get("grid-area").is_some()
}

fn background<'a>(style: &Declarations<'a>, behind: Option<Colour<'a>>) -> Option<Colour<'a>> {
    let image = style.get("background-image").unwrap_or_default().to_ascii_lowercase();
    if ["url(", "gradient(", "var("].into_iter().any(|function| image.contains(function)) {
        return None;
    }
    let Some(value) = style.get("background-color") else { return behind };
    match Colour::first_in(value) {
        Some(colour) if colour.is_opaque() => Some(colour),
        Some(colour) => behind.map(|behind| colour.over(behind)),
        None => behind.filter(|_| style.is_any("background-color", &["none", "initial", "inherit", "unset"])),
    }
}
