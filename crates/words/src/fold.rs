//! Text with its disguises taken off: case, width, traditional forms, spaces and invisible characters.

use std::collections::HashMap;
use std::sync::LazyLock;

use hanconv::RawDictionary;
use jishi_kernel::text;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

/// Character by character, so that a word folds the same whatever surrounds it. The forms of Taiwan and
/// Hong Kong go by way of the standard ones: 裡, 裏, 里.
static SIMPLIFIED: LazyLock<HashMap<char, char>> = LazyLock::new(|| {
    let chars = |(from, to): (&str, &str)| from.chars().next().zip(to.chars().next());
    let mut table: HashMap<_, _> = RawDictionary::TSCharacters.iter().filter_map(chars).collect();
    let simplified: Vec<char> = table.values().copied().collect();
    let variants = RawDictionary::TWVariants.inv_iter().chain(RawDictionary::HKVariants.inv_iter());
    for (variant, standard) in variants.filter_map(chars).filter(|(variant, _)| !simplified.contains(variant))
    {
        let end = *table.get(&standard).unwrap_or(&standard);
        table.entry(variant).or_insert(end);
    }
    table
});

#[derive(Default)]
pub struct Folded {
    pub text: String,
    /// The byte offsets at which a space was dropped, ascending.
    gaps: Vec<usize>,
    /// The byte offsets that lie between two letters of one Latin word, ascending.
    joints: Vec<usize>,
}

impl Folded {
    pub fn new(text: &str) -> Self {
        let (mut folded, mut previous) = (Self::default(), None::<char>);
        for c in text.nfkc() {
            let offset = folded.text.len();
            if is_filler(c) {
                // Only a space parts two words; what cannot be seen parts nothing.
                folded.gaps.extend(previous.take_if(|_| c.is_whitespace()).map(|_| offset));
                continue;
            }
            // A capital after a small letter begins a word, as in SuperAdmin.
            if previous.is_some_and(|p| is_latin(p) && is_latin(c) && !(p.is_lowercase() && c.is_uppercase()))
            {
                folded.joints.push(offset);
            }
            folded.text.extend(
                c.to_lowercase().filter(|c| !is_filler(*c)).map(|c| *SIMPLIFIED.get(&c).unwrap_or(&c)),
            );
            previous = Some(c);
        }
        folded
    }

    pub fn has_gap_within(&self, start: usize, end: usize) -> bool {
        self.gaps.get(self.gaps.partition_point(|gap| *gap <= start)).is_some_and(|gap| *gap < end)
    }

    pub fn cuts_a_word(&self, start: usize, end: usize) -> bool {
        [start, end].iter().any(|edge| self.joints.binary_search(edge).is_ok())
    }
}

/// A name as people search for it: folded, and also without accents or punctuation.
pub fn search_key(name: &str) -> String {
    let counts = |c: &char| !is_filler(*c) && c.general_category_group() != GeneralCategoryGroup::Punctuation;
    Folded::new(name).text.nfd().filter(counts).nfc().collect()
}

fn is_latin(c: char) -> bool {
    c.is_alphabetic() && (c <= '\u{024F}' || ('\u{1E00}'..='\u{1EFF}').contains(&c))
}

/// The marks of scripts such as Thai and Devanagari are vowels, and stay; those of no script are decoration.
fn is_filler(c: char) -> bool {
    match c.general_category_group() {
        GeneralCategoryGroup::Mark => matches!(c,
            '\u{0300}'..='\u{036F}' | '\u{0488}' | '\u{0489}' | '\u{17B4}' | '\u{17B5}' | '\u{180B}'..='\u{180F}'
            | '\u{1AB0}'..='\u{1AFF}' | '\u{1DC0}'..='\u{1DFF}' | '\u{20D0}'..='\u{20FF}' | '\u{FE00}'..='\u{FE2F}'
            | '\u{E0100}'..='\u{E01EF}'),
        _ => !text::is_visible(c),
    }
}
