//! Searching a text for the words of one list.

use aho_corasick::{AhoCorasick, BuildError, Match};

use crate::skeleton::{Mode, Skeleton, is_symbol};

pub struct Matcher {
    mode: Mode,
    words: AhoCorasick,
    /// For each pattern of `words`, its position in the list.
    positions: Vec<usize>,
    allowed: AhoCorasick,
    /// For each pattern of `allowed`, how many breaks it has itself.
    allowed_breaks: Vec<usize>,
}

impl Matcher {
    pub fn new(words: &[String], allowed: &[String], mode: Mode) -> Result<Self, BuildError> {
        // Without its symbols, `c++` would be every "c".
        let suits_mode = |word: &str| mode == Mode::Literal || !word.contains(is_symbol);
        let words = words.iter().enumerate().filter(|(_, word)| suits_mode(word));
        let (positions, patterns): (Vec<usize>, Vec<String>) = words
            .map(|(position, word)| (position, Skeleton::new(word, mode).text))
            .filter(|(_, pattern)| !pattern.is_empty())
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
            positions,
            allowed: AhoCorasick::new(allowed)?,
            allowed_breaks,
        })
    }

    /// Reports the position in the list of each word that `text` holds, as often as it does.
    pub fn find(&self, text: &str, mut report: impl FnMut(usize)) {
        if self.positions.is_empty() {
            return;
        }
        let skeleton = Skeleton::new(text, self.mode);
        let allowed_until = self.allowed_until(&skeleton);
        let counts =
            |hit: &Match| allowed_until[hit.start()] < hit.end() && skeleton.reads_as_word(hit.range());
        for hit in self.words.find_overlapping_iter(&skeleton.text).filter(counts) {
            report(self.positions[hit.pattern().as_usize()]);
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
