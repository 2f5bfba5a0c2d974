//! All sections, with their merges resolved. A merge moves no post: it changes where a section's posts are shown.

use std::collections::BTreeMap;

use jishi_kernel::SectionId;
use jishi_platform::cache::Memoized;

use super::model::{Section, SectionStatus};

pub struct SectionTree {
    by_id: BTreeMap<SectionId, Section>,
    /// For each section that is not merged: itself, and all that are merged into it.
    groups: BTreeMap<SectionId, Vec<SectionId>>,
    /// The sections whose posts are shown nowhere.
    pub hidden_ids: Vec<SectionId>,
    /// Rises with each change to any section.
    pub version: i64,
}

impl Memoized for SectionTree {
    const NAME: &'static str = "posts:sections";

    fn bytes(&self) -> usize {
        self.by_id.len() * 2 * size_of::<Section>()
    }
}

impl SectionTree {
    /// The cache holds only this one entry.
    pub const CACHE_ID: i64 = 0;

    pub fn new(all: Vec<Section>) -> Self {
        let version = all.iter().map(|section| section.version).sum();
        let by_id = all.into_iter().map(|section| (section.id, section)).collect();
        let partial = Self { by_id, groups: BTreeMap::new(), hidden_ids: Vec::new(), version };
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for id in partial.by_id.keys() {
            groups.entry(partial.resolve_id(*id)).or_default().push(*id);
        }
        let hidden_ids =
            partial.by_id.keys().copied().filter(|id| partial.resolve_visible(*id).is_none()).collect();
        Self { groups, hidden_ids, ..partial }
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = &Section> {
        self.by_id.values()
    }

    pub fn get(&self, id: SectionId) -> Option<&Section> {
        self.by_id.get(&id)
    }

    /// The section, then the one that it is merged into, and so on.
    pub fn merge_chain(&self, id: SectionId) -> impl Iterator<Item = &Section> {
        let next = |section: &&Section| self.get(section.settings.merged_into_id?);
        // Bounded, in case someone has edited the rows into a cycle.
        std::iter::successors(self.get(id), next).take(self.by_id.len())
    }

    /// Follows the merges to the section that now has the posts of `id`.
    pub fn resolve_id(&self, id: SectionId) -> SectionId {
        self.merge_chain(id).last().map_or(id, |section| section.id)
    }

    /// The section of [`Self::resolve_id`], if it is visible.
    pub fn resolve_visible(&self, id: SectionId) -> Option<&Section> {
        self.merge_chain(id).last().filter(|section| section.settings.status == SectionStatus::Visible)
    }

    /// All the sections that resolve to the same one as `id`.
    pub fn group(&self, id: SectionId) -> &[SectionId] {
        self.groups.get(&self.resolve_id(id)).map_or(&[], Vec::as_slice)
    }
}
