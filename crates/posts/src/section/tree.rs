//! All sections, with their merges followed. A merge moves no post: it changes where a section's posts show.

use std::collections::BTreeMap;

use jishi_kernel::SectionId;
use jishi_platform::cache::Memoized;

use super::{Section, SectionStatus};

pub struct Sections {
    by_id: BTreeMap<SectionId, Section>,
    /// For each section that is not merged: itself, and all that are merged into it.
    groups: BTreeMap<SectionId, Vec<SectionId>>,
    /// Those whose posts show nowhere.
    pub hidden: Vec<SectionId>,
    /// Rises with each change to any of them.
    pub version: i64,
}

impl Memoized for Sections {
    const NAME: &'static str = "posts:sections";

    fn bytes(&self) -> usize {
        self.by_id.len() * 2 * size_of::<Section>()
    }
}

impl Sections {
    pub fn new(all: Vec<Section>) -> Self {
        let version = all.iter().map(|section| section.version).sum();
        let by_id = all.into_iter().map(|section| (section.id, section)).collect();
        let unlinked = Self { by_id, groups: BTreeMap::new(), hidden: Vec::new(), version };
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for id in unlinked.by_id.keys() {
            groups.entry(unlinked.current_id(*id)).or_default().push(*id);
        }
        let hidden = unlinked.by_id.keys().copied().filter(|id| unlinked.showing(*id).is_none()).collect();
        Self { groups, hidden, ..unlinked }
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = &Section> {
        self.by_id.values()
    }

    pub fn get(&self, id: SectionId) -> Option<&Section> {
        self.by_id.get(&id)
    }

    /// The section, and then each that the one before is merged into.
    pub fn chain(&self, id: SectionId) -> impl Iterator<Item = &Section> {
        let next = |section: &&Section| self.get(section.settings.merged_into_id?);
        // Bounded, in case rows were made into a circle by hand.
        std::iter::successors(self.get(id), next).take(self.by_id.len())
    }

    /// Where the posts that were filed under `id` are today.
    pub fn current_id(&self, id: SectionId) -> SectionId {
        self.chain(id).last().map_or(id, |section| section.id)
    }

    /// The same section, if it is visible.
    pub fn showing(&self, id: SectionId) -> Option<&Section> {
        self.chain(id).last().filter(|section| section.settings.status == SectionStatus::Visible)
    }

    /// The sections whose posts are in the same place as those of `id`.
    pub fn group(&self, id: SectionId) -> &[SectionId] {
        self.groups.get(&self.current_id(id)).map_or(&[], Vec::as_slice)
    }
}
