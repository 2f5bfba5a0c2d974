//! A text as the word filter searches it: the characters that count, and what stood between them.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::fold::{fold, is_filler};
use crate::look_alikes::{has_case, is_han, original};

/// How many disguises are taken off.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Only those that search ignores too. This finds a word with symbols in it, such as `c++`.
    Literal,
    /// Also punctuation, symbols and look-alike letters.
    Loose,
    /// Also the likeness of i, l and 1, and of o and 0. In running text, that would confuse "mail" with "mall".
    Name,
}

/// What was dropped between two characters. Of several, the last in this list counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    /// Spaces, symbols and emoji, which hide nothing.
    Separator,
    /// The mark in "6.4" or "he'll".
    InnerMark,
    /// Punctuation that ends a phrase.
    Break,
}

#[derive(Clone, Copy, Default)]
struct Boundary {
    gap: Gap,
    /// It lies within one word of a script such as Latin, or within one number.
    is_joint: bool,
}

pub struct Skeleton {
    pub text: String,
    /// For each byte offset in `text`, and for its end.
    boundaries: Vec<Boundary>,
}

impl Skeleton {
    pub fn new(text: &str, mode: Mode) -> Self {
        let mut skeleton = Self { text: String::new(), boundaries: Vec::new() };
        let mut chars = text.nfkc().filter(|c| c.is_whitespace() || !is_filler(*c)).peekable();
        let mut previous = ' ';
        let mut boundary = Boundary { gap: Gap::Break, is_joint: false };
        while let Some(written) = chars.next() {
            let next = chars.peek().copied().unwrap_or(' ');
            let c = mode.read(previous, written, next);
            // A decimal point joins the digits on its two sides.
            let is_point = |before: char, mark, after: char| {
                mark == '.' && before.is_ascii_digit() && after.is_ascii_digit()
            };
            boundary.is_joint |= continues_word(previous, written) || is_point(previous, written, next);
            if c.is_whitespace() || (mode != Mode::Literal && is_symbol(c)) {
                boundary.gap = boundary.gap.max(gap_of(previous, c, next));
            } else {
                skeleton.boundaries.push(boundary);
                skeleton.text.extend(fold(c));
                skeleton.boundaries.resize(skeleton.text.len(), Boundary::default());
                boundary = Boundary { gap: Gap::None, is_joint: is_point(previous, written, next) };
            }
            previous = written;
        }
        skeleton.boundaries.push(Boundary { gap: Gap::Break, is_joint: false });
        skeleton
    }

    /// How many marks that part phrases or words lie within `range`.
    pub fn breaks_within(&self, range: Range<usize>) -> usize {
        self.gaps_within(range).filter(|gap| *gap > Gap::Separator).count()
    }

    /// Whether a reader would take the characters in `range` for one word.
    pub fn reads_as_word(&self, range: Range<usize>) -> bool {
        let edges = [range.start, range.end].map(|offset| self.boundaries[offset]);
        if edges.iter().any(|edge| edge.is_joint) {
            return false;
        }
        // One break is where two phrases meet, as in "现代，购物", unless the word is all that they hold.
        // With more, it is being spelled out.
        self.breaks_within(range.clone()) != 1
            || (self.gaps_within(range).any(|gap| gap == Gap::Break)
                && edges.iter().all(|edge| edge.gap != Gap::None))
    }

    fn gaps_within(&self, range: Range<usize>) -> impl Iterator<Item = Gap> {
        self.boundaries[range].iter().skip(1).map(|boundary| boundary.gap)
    }
}

impl Mode {
    fn read(self, previous: char, c: char, next: char) -> char {
        let is_within_word = has_case(previous) && has_case(next);
        match (self, c) {
            (Self::Literal, _) => c,
            (Self::Loose, '0') if is_within_word => 'o',
            (Self::Loose, '1') if is_within_word => 'i',
            (Self::Loose, 'I') if previous.is_lowercase() => 'l',
            (Self::Loose, _) => original(c),
            (Self::Name, _) => match original(c) {
                '0' => 'o',
                '1' | 'i' | 'I' => 'l',
                other => other,
            },
        }
    }
}

/// Punctuation too.
pub fn is_symbol(c: char) -> bool {
    !is_han(c)
        && matches!(
            c.general_category_group(),
            GeneralCategoryGroup::Punctuation | GeneralCategoryGroup::Symbol
        )
}

/// A capital after a small letter begins a new word, as in SuperAdmin.
fn continues_word(previous: char, c: char) -> bool {
    let is_same_word = has_case(previous) && has_case(c) && !(previous.is_lowercase() && c.is_uppercase());
    is_same_word || (previous.is_ascii_digit() && c.is_ascii_digit())
}

fn gap_of(previous: char, mark: char, next: char) -> Gap {
    use GeneralCategory::{ClosePunctuation, FinalPunctuation, InitialPunctuation, OpenPunctuation};
    match mark {
        '.' | ',' | ':' if previous.is_ascii_digit() && next.is_ascii_digit() => Gap::InnerMark,
        '\'' | '’' if has_case(previous) && has_case(next) => Gap::InnerMark,
        // NFKC writes an ellipsis as three dots.
        '.' if previous == '.' => Gap::Break,
        ',' | ';' | ':' | '!' | '?' | '"' | '。' | '、' | '—' => Gap::Break,
        _ => match mark.general_category() {
            OpenPunctuation | ClosePunctuation | InitialPunctuation | FinalPunctuation => Gap::Break,
            _ => Gap::Separator,
        },
    }
}
