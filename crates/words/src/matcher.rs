//! Searching a text for the words of one list.

use aho_corasick::{AhoCorasick, BuildError};

use crate::skeleton::{Mode, Skeleton, has_symbols};

pub struct Matcher {
    mode: Mode,
    words: AhoCorasick,
    /// One for each pattern of `words`.
    entries: Vec<Entry>,
    allowed: AhoCorasick,
    /// For each pattern of `allowed`, how many breaks it has itself.
    allowed_breaks: Vec<usize>,
}

struct Entry {
    /// In the list.
    position: usize,
    /// It is listed as "s m", and so is also found that way.
    is_separated_pair: bool,
}

impl Matcher {
    pub fn new(words: &[String], allowed: &[String], mode: Mode) -> Result<Self, BuildError> {
        // Without its symbols, `c++` would be every "c".
        let suits_mode = |word: &str| mode == Mode::Literal || !has_symbols(word);
        let words = words.iter().enumerate().filter(|(_, word)| suits_mode(word));
        let (entries, patterns): (Vec<Entry>, Vec<String>) = words
            .map(|(position, word)| (position, Skeleton::new(word, mode)))
            .filter(|(_, word)| !word.text.is_empty())
            .map(|(position, word)| {
                (Entry { position, is_separated_pair: word.is_separated_pair(0..word.text.len()) }, word.text)
            })
            .unzip();
        let (allowed_breaks, allowed): (Vec<usize>, Vec<String>) = allowed
            .iter()
            .map(|word| Skeleton::new(word, mode))
            .filter(|word| !word.text.is_empty())
            .map(|word| (word.breaks_within(0..word.text.len()), word.text))
            .unzip();
        Ok(Self {
            mode,
            words: AhoCorasick::new(patterns)?,
            entries,
            allowed: AhoCorasick::new(allowed)?,
            allowed_breaks,
        })
    }

    /// Reports the position in the list of each word that `text` holds, as often as it does.
    pub fn find(&self, text: &str, mut report: impl FnMut(usize)) {
        if self.entries.is_empty() {
            return;
        }
        let skeleton = Skeleton::new(text, self.mode);
        let allowed_until = self.allowed_until(&skeleton);
        for hit in self.words.find_overlapping_iter(&skeleton.text) {
            let entry = &self.entries[hit.pattern().as_usize()];
            if allowed_until[hit.start()] < hit.end()
                && skeleton.reads_as_word(hit.range())
                && (entry.is_separated_pair || !skeleton.is_separated_pair(hit.range()))
            {
                report(entry.position);
            }
        }
    }

    /// For each offset, the furthest end of an allowed word that starts there or before.
    fn allowed_until(&self, skeleton: &Skeleton) -> Vec<usize> {
        let mut ends = vec![0; skeleton.text.len() + 1];
        for found in self.allowed.find_overlapping_iter(&skeleton.text) {
            // "发现，代购，物美价廉" does not hold 现代购物.
            if skeleton.breaks_within(found.range()) <= self.allowed_breaks[found.pattern().as_usize()] {
                ends[found.start()] = found.end();
            }
        }
        for offset in 1..ends.len() {
            ends[offset] = ends[offset].max(ends[offset - 1]);
        }
        ends
    }
}
