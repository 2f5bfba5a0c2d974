//! A text as the word filter searches it: the characters that count, and what stood between them.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::fold::{fold, is_filler};
use crate::look_alikes::{has_case, is_han, prototype};

/// Strokes that Unicode files as letters, but that people write as bars, dots and dashes.
const STROKES: [char; 11] = ['丨', '丶', '丿', '乀', '亅', '灬', '〡', 'ー', 'ㄧ', '\u{1173}', '\u{1175}'];
/// A word of up to this many letters or digits turns up in a web address by chance.
const MAX_SHORT_WORD_BYTES: usize = 3;
/// What follows this is a web address, up to a space or a character outside ASCII.
pub const ADDRESS_MARK: &str = "://";

/// Which disguises of a word are removed before the search.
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
    /// The mark in "a.v", "a*v" or "a_v".
    Mask,
    /// Spaces, other symbols and emoji.
    Separator,
    /// The mark in "6.4" or "he'll".
    InnerMark,
    /// A line break, or punctuation that ends a phrase.
    Break,
}

#[derive(Clone, Copy, Default)]
struct Boundary {
    gap: Gap,
    /// It lies within one word of a script such as Latin, or within one number.
    is_inside_word: bool,
    is_in_address: bool,
}

impl Boundary {
    const EDGE: Self = Self { gap: Gap::Break, is_inside_word: false, is_in_address: false };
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
        let mut before_previous = ' ';
        let mut is_in_address = false;
        let mut boundary = Boundary::EDGE;
        while let Some(written) = chars.next() {
            let next = chars.peek().copied().unwrap_or(' ');
            let c = mode.read(previous, written, next);
            // A decimal point joins the digits on its two sides.
            let is_point = |before: char, mark, after: char| {
                mark == '.' && before.is_ascii_digit() && after.is_ascii_digit()
            };
            boundary.is_inside_word |= continues_word(previous, written) || is_point(previous, written, next);
            is_in_address |= ADDRESS_MARK.chars().eq([before_previous, previous, written]);
            is_in_address &= written.is_ascii_graphic();
            if c.is_whitespace() || (mode != Mode::Literal && is_symbol(previous, c)) {
                boundary.gap = boundary.gap.max(gap_of(previous, c, next));
            } else {
                skeleton.boundaries.push(Boundary { is_in_address, ..boundary });
                skeleton.text.extend(fold(c));
                skeleton.boundaries.resize(skeleton.text.len(), Boundary::default());
                boundary =
                    Boundary { is_inside_word: is_point(previous, written, next), ..Boundary::default() };
            }
            before_previous = previous;
            previous = written;
        }
        skeleton.boundaries.push(Boundary::EDGE);
        skeleton
    }

    /// How many marks that separate phrases or words lie within `range`.
    pub fn breaks_within(&self, range: Range<usize>) -> usize {
        self.gaps_within(range).filter(|gap| *gap > Gap::Separator).count()
    }

    /// Whether `range` is two letters or digits that stand apart, as in "S、M", "6+4" or "a v-neck".
    pub fn is_separated_pair(&self, range: Range<usize>) -> bool {
        let word = &self.text[range.clone()];
        word.chars().count() == 2
            && word.chars().all(|c| has_case(c) || c.is_ascii_digit())
            && self.gaps_within(range).any(|gap| gap > Gap::Mask)
    }

    /// Whether a reader would take the characters in `range` for one word.
    pub fn reads_as_word(&self, range: Range<usize>) -> bool {
        let edges = [range.start, range.end].map(|offset| self.boundaries[offset]);
        let word = &self.text[range.clone()];
        let is_short = word.len() <= MAX_SHORT_WORD_BYTES && word.chars().all(|c| c.is_ascii_alphanumeric());
        if edges.iter().any(|edge| edge.is_inside_word) || (is_short && edges[0].is_in_address) {
            return false;
        }
        // A space ends a Chinese phrase, but not an English one.
        let end_of_phrase = if word.chars().all(has_case) { Gap::Break } else { Gap::Mask };
        // One break is where two phrases meet, as in "现代，购物", unless the word is all that they hold.
        // With more, it is being spelled out.
        self.breaks_within(range.clone()) != 1
            || (self.gaps_within(range).any(|gap| gap == Gap::Break)
                && edges.iter().all(|edge| edge.gap >= end_of_phrase))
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
            (Self::Loose, _) => prototype(c),
            (Self::Name, _) => match prototype(c) {
                '0' => 'o',
                '1' | 'i' | 'I' => 'l',
                other => other,
            },
        }
    }
}

pub fn has_symbols(word: &str) -> bool {
    let previous = [' '].into_iter().chain(word.chars());
    previous.zip(word.chars()).any(|(previous, c)| is_symbol(previous, c))
}

/// Whether `c` is a symbol or punctuation.
fn is_symbol(previous: char, c: char) -> bool {
    use GeneralCategoryGroup::{Punctuation, Symbol};
    let is_long_vowel = c == 'ー' && matches!(previous, 'ぁ'..='ヺ');
    (STROKES.contains(&c) && !is_long_vowel)
        || (!is_han(c) && matches!(c.general_category_group(), Punctuation | Symbol))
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
        '.' | '*' | '_' => Gap::Mask,
        '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => Gap::Break,
        ',' | ';' | ':' | '!' | '?' | '"' | '。' | '、' | '—' => Gap::Break,
        _ => match mark.general_category() {
            OpenPunctuation | ClosePunctuation | InitialPunctuation | FinalPunctuation => Gap::Break,
            _ => Gap::Separator,
        },
    }
}
