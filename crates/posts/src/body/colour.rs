//! Colours, and whether one can be read on another.

use cssparser::{ParseError, Parser, Token};
use cssparser_color::{Color, hsl_to_rgb};

/// As a WCAG contrast ratio. Light grey (`#ccc`) on white has 1.6, and yellow on white 1.07.
const MIN_CONTRAST: f32 = 1.4;

#[derive(Clone, Copy, PartialEq)]
pub struct Colour<'a> {
    /// As the writer's editor spelled it.
    pub css: &'a str,
    /// Each from 0 to 1.
    channels: [f32; 3],
    alpha: f32,
}

impl<'a> Colour<'a> {
    pub const BLACK: Colour<'static> = Colour { css: "#000", channels: [0.0; 3], alpha: 1.0 };
    pub const WHITE: Colour<'static> = Colour { css: "#fff", channels: [1.0; 3], alpha: 1.0 };

    /// The first colour in a value. For a gradient, that is the one that it starts with.
    pub fn first_in(value: &'a str) -> Option<Self> {
        Self::find(&mut Parser::new(value), true)
    }

    fn find(parser: &mut Parser<'a>, may_nest: bool) -> Option<Self> {
        let mut found = None;
        while !parser.is_exhausted() {
            parser.skip_whitespace();
            let start = parser.position();
            if let Ok(colour) = parser.try_parse(Color::parse) {
                found = found.or(Self::new(parser.slice_from(start), colour));
            } else if matches!(parser.next(), Ok(Token::Function(_))) && may_nest {
                let inner =
                    parser.parse_nested_block(|inner| Ok::<_, ParseError<()>>(Self::find(inner, false)));
                found = found.or(inner.ok().flatten());
            }
        }
        found
    }

    fn new(css: &'a str, colour: Color) -> Option<Self> {
        match colour {
            Color::Rgba(rgba) => {
                let channels = [rgba.red, rgba.green, rgba.blue].map(|channel| f32::from(channel) / 255.0);
                Some(Self { css, channels, alpha: rgba.alpha })
            }
            Color::Hsl(hsl) => {
                let channels = hsl_to_rgb(hsl.hue? / 360.0, hsl.saturation?, hsl.lightness?).into();
                Some(Self { css, channels, alpha: hsl.alpha? })
            }
            _ => None,
        }
    }

    pub fn is_transparent(self) -> bool {
        self.alpha == 0.0
    }

    pub fn is_opaque(self) -> bool {
        self.alpha == 1.0
    }

    /// What shows when it is painted on an opaque `background`.
    pub fn over(self, background: Self) -> Self {
        let mix = |index: usize| {
            self.channels[index] * self.alpha + background.channels[index] * (1.0 - self.alpha)
        };
        Self { channels: [0, 1, 2].map(mix), alpha: 1.0, ..self }
    }

    pub fn is_same_as(self, other: Self) -> bool {
        self.channels == other.channels && self.alpha == other.alpha
    }

    /// Whether it leaves no trace on an opaque `background`.
    pub fn is_invisible_on(self, background: Self) -> bool {
        let mut pairs = self.over(background).channels.into_iter().zip(background.channels);
        pairs.all(|(painted, bare)| (painted - bare).abs() <= f32::EPSILON)
    }

    pub fn is_readable_on(self, background: Self) -> bool {
        let text = self.over(background).luminance() + 0.05;
        let background = background.luminance() + 0.05;
        text.max(background) / text.min(background) >= MIN_CONTRAST
    }

    /// WCAG's relative luminance.
    fn luminance(self) -> f32 {
        let linear = |channel: f32| match channel <= 0.04045 {
            true => channel / 12.92,
            false => ((channel + 0.055) / 1.055).powf(2.4),
        };
        let [red, green, blue] = self.channels.map(linear);
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }
}
