//! Word writes bullets and Greek letters in the fonts Wingdings and Symbol, which readers lack.

/// The letters that Word's bullets are written with, and what Wingdings draws for them.
const WINGDINGS: [(char, char); 9] = [
    ('l', '●'),
    ('n', '■'),
    ('p', '□'),
    ('u', '◆'),
    ('v', '❖'),
    ('§', '▪'),
    ('²', '✧'),
    ('Ø', '➢'),
    ('ü', '✓'),
];
/// What Symbol draws for the letters a to z, and A to Z.
const SMALL_GREEK: &str = "αβχδεφγηιϕκλμνοπθρστυϖωξψζ";
const CAPITAL_GREEK: &str = "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ";

#[derive(Clone, Copy, PartialEq)]
pub enum Font {
    Ordinary,
    Symbol,
    Wingdings,
}

impl Font {
    pub fn of(families: &str) -> Self {
        let first = families.split(',').next().unwrap_or_default().trim_matches([' ', '"', '\'']);
        match first.to_ascii_lowercase().as_str() {
            "symbol" => Self::Symbol,
            "wingdings" => Self::Wingdings,
            _ => Self::Ordinary,
        }
    }

    /// `text` in characters that look the same in any font.
    pub fn read(self, text: &str) -> String {
        let lone_bullet = text.trim().parse().ok().filter(|_| self == Self::Wingdings).and_then(wingding);
        match lone_bullet {
            Some(bullet) => bullet.to_string(),
            None => text.chars().map(|c| self.read_private(c).unwrap_or(c)).collect(),
        }
    }

    /// Both fonts repeat their letters in Unicode's private area, from U+F000 on.
    fn read_private(self, c: char) -> Option<char> {
        let letter = char::from(u8::try_from(u32::from(c).checked_sub(0xF000)?).ok()?);
        let greek = ('a'..='z').zip(SMALL_GREEK.chars()).chain(('A'..='Z').zip(CAPITAL_GREEK.chars()));
        match (self, letter) {
            (_, '·') => Some('•'),
            (Self::Symbol, _) => look_up(greek, letter),
            // An editor may have dropped the font's name.
            _ => wingding(letter),
        }
    }
}

fn wingding(letter: char) -> Option<char> {
    look_up(WINGDINGS, letter)
}

fn look_up(table: impl IntoIterator<Item = (char, char)>, letter: char) -> Option<char> {
    table.into_iter().find(|(written, _)| *written == letter).map(|(_, drawn)| drawn)
}
