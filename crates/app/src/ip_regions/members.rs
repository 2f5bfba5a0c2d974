//! The region from which each member last signed in or wrote.

use std::net::IpAddr;
use std::sync::Arc;

use jishi_kernel::{MemberId, Result, Timestamp, boxed};
use jishi_platform::db::{Sql, Table, retrying};
use jishi_platform::{Platform, Write};
use jishi_profiles::Profiles;

use super::file::IpRegions;

#[derive(Table)]
#[table("app_member_region")]
struct RegionRow {
    #[column(key)]
    member_id: MemberId,
    region: String,
    created_at: Timestamp,
    updated_at: Timestamp,
}

pub struct MemberRegions {
    platform: Platform,
    profiles: Arc<Profiles>,
    file: Option<Arc<IpRegions>>,
}

#[boxed]
impl MemberRegions {
    pub(crate) fn new(platform: &Platform, profiles: Arc<Profiles>, file: Option<Arc<IpRegions>>) -> Self {
        Self { platform: platform.clone(), profiles, file }
    }

    /// What the member's page shows.
    pub async fn of(&self, member_id: MemberId) -> Result<Option<String>> {
        if self.file.is_none() {
            return Ok(None);
        }
        self.stored(member_id).await
    }

    pub(crate) async fn stored(&self, member_id: MemberId) -> Result<Option<String>> {
        let row: Option<RegionRow> = self.platform.db.one(select(member_id)).await?;
        Ok(row.map(|row| row.region))
    }

    /// Returns the region of the address, and makes it the member's. Call it outside a transaction.
    pub(crate) async fn record(
        &self,
        member_id: MemberId,
        address: Option<IpAddr>,
    ) -> Result<Option<String>> {
        let region = self.file.as_ref().zip(address).and_then(|(file, address)| file.region_of(address));
        if let Some(region) = &region
            && self.stored(member_id).await?.as_ref() != Some(region)
        {
            retrying(|| self.save(member_id, region)).await?;
        }
        Ok(region)
    }

    async fn save(&self, member_id: MemberId, region: &str) -> Result<()> {
        let mut write = self.platform.write().await?;
        // The lock keeps out a second request of the member's, and their erasure.
        self.profiles.lock(&mut write, member_id).await?;
        let now = write.now();
        let stored: Option<RegionRow> = write.one(select(member_id)).await?;
        let created_at = stored.as_ref().map_or(now, |stored| stored.created_at);
        let row = RegionRow { member_id, region: region.to_owned(), created_at, updated_at: now };
        if stored.is_some() {
            write.update_row(&row).await?;
        } else {
            write.insert_row(&row).await?;
        }
        write.commit().await
    }
}

fn select(member_id: MemberId) -> Sql {
    RegionRow::select().and_eq(RegionRow::MEMBER_ID, member_id)
}

pub async fn erase(write: &mut Write, member_id: MemberId) -> Result<()> {
    write
        .execute(Sql::new("DELETE FROM app_member_region WHERE member_id = ?").bind(member_id))
        .await
        .map(drop)
}
