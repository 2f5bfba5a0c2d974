//! Reading sections.

use std::sync::Arc;

use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery, PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, Id, Permission, Result, SectionId, boxed};
use jishi_platform::db::Table;

use super::model::{MAX_SORT_ORDER, Section};
use super::tree::SectionTree;
use crate::{Posts, errors};

/// Orders by `sort_order`, and then by id.
fn page_of<'a>(sections: impl Iterator<Item = &'a Section>, page: &PageRequest) -> Result<Page<Section>> {
    // A cursor's rank cannot be negative.
    let sort_key = |section: &Section| (section.settings.sort_order + MAX_SORT_ORDER, section.id.get());
    let last = page.last_ranked()?;
    let mut later: Vec<_> = sections.filter(|section| Some(sort_key(section)) > last).cloned().collect();
    later.sort_by_key(sort_key);
    Ok(page.page(later, sort_key))
}

#[boxed]
impl Posts {
    pub(crate) async fn sections(&self) -> Result<Arc<SectionTree>> {
        let load = || async { self.platform.db.all(Section::select()).await.map(SectionTree::new) };
        self.section_cache.get(SectionTree::CACHE_ID, load).await
    }

    /// Lists the sections that are visible and not merged into another.
    pub async fn list_sections(&self, query: PageQuery) -> Result<Page<Section>> {
        let page = query.by_default(MAX_LIMIT).check(MAX_LIMIT)?;
        let sections = self.sections().await?;
        let is_listed = |section: &&Section| {
            sections.resolve_visible(section.id).is_some_and(|shown| shown.id == section.id)
        };
        page_of(sections.all().filter(is_listed), &page)
    }

    /// A merged section is found too, with its `merged_into_id`.
    pub async fn read_section(&self, id: SectionId) -> Result<Section> {
        let sections = self.sections().await?;
        sections.resolve_visible(id).and(sections.get(id)).cloned().ok_or_else(errors::no_section)
    }

    pub async fn list_all_sections(&self, caller: &Caller, query: PageQuery) -> Result<Page<Section>> {
        caller.require(Permission::ReadContent)?;
        let page = query.by_default(STAFF_MAX_LIMIT).check(STAFF_MAX_LIMIT)?;
        page_of(self.platform.db.all(Section::select()).await?.iter(), &page)
    }

    pub async fn read_any_section(&self, caller: &Caller, id: SectionId) -> Result<Section> {
        caller.require(Permission::ReadContent)?;
        self.load_section(id).await
    }

    /// Reads from the database, and not from the cache.
    pub(super) async fn load_section(&self, id: SectionId) -> Result<Section> {
        self.platform.db.one(Section::select().and_eq(Section::ID, id)).await?.ok_or_else(errors::no_section)
    }
}
