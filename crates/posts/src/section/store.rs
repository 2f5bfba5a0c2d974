use jishi_kernel::{Id, Result, SectionId};
use jishi_platform::db::{FromRow, Row, Sql, Transaction};

use super::{Section, SectionSettings, SectionStatus, Weight};

pub fn select_all() -> Sql {
    Sql::new(
        "SELECT id, name, weight_hundredths, sort_order, status, merged_into_id, version, created_at, updated_at \
         FROM posts_section",
    )
}

pub fn select(id: SectionId) -> Sql {
    select_all().push(" WHERE id = ?").bind(id.get())
}

impl FromRow for Section {
    fn from_row(row: &Row) -> Result<Self> {
        let settings = SectionSettings {
            name: row.get("name")?,
            weight: Weight(row.get("weight_hundredths")?),
            sort_order: row.get("sort_order")?,
            status: row.variant("status", &[SectionStatus::Visible, SectionStatus::Hidden], |status| {
                status as i64
            })?,
            merged_into_id: row.optional("merged_into_id")?.map(SectionId::new),
        };
        Ok(Self {
            id: row.id("id")?,
            settings,
            version: row.get("version")?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
        })
    }
}

pub async fn save(transaction: &mut Transaction, section @ Section { settings, .. }: &Section) -> Result<()> {
    let target = "posts_section (id, name, weight_hundredths, sort_order, status, merged_into_id, version, \
                  created_at, updated_at)";
    let row = [
        section.id.get().into(),
        settings.name.as_str().into(),
        settings.weight.0.into(),
        settings.sort_order.into(),
        (settings.status as i64).into(),
        settings.merged_into_id.map(Id::get).into(),
        section.version.into(),
        section.created_at.into(),
        section.updated_at.into(),
    ];
    transaction.replace(target, vec![row]).await
}
