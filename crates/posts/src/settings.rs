//! What holds for the posts of the whole site. It is one document.

use jishi_kernel::input::{Edit, Field, Problems, Request, Unknown};
use jishi_kernel::{Actor, Caller, MemberId, Permission, Precondition, Result, boxed};
use jishi_platform::audit::{Audit, difference};
use jishi_platform::db::retrying;
use jishi_platform::documents::{Document, Versioned};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Posts;

#[serde_with::skip_serializing_none]
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct SiteSettings {
    /// New posts, edits and comments wait for review in every section.
    pub needs_review: bool,
    /// The author of official posts. Jishi creates this member when it is first needed.
    pub official_member_id: Option<MemberId>,
}

impl Document for SiteSettings {
    const NAME: &'static str = "posts.settings";
}

#[derive(Serialize, ToSchema)]
pub struct PostSettings {
    #[serde(flatten)]
    #[schema(inline)]
    pub site: SiteSettings,
    pub version: i64,
}

impl From<&Versioned<SiteSettings>> for PostSettings {
    fn from(document: &Versioned<SiteSettings>) -> Self {
        Self { site: document.content.clone(), version: document.version }
    }
}

#[derive(Debug, Request)]
pub struct PostSettingsPatch {
    /// Turning it off approves nothing that waits.
    #[request(not_null)]
    needs_review: Field<bool>,
    unknown: Unknown,
}

#[boxed]
impl Posts {
    pub fn read_settings(&self, caller: &Caller) -> Result<PostSettings> {
        caller.require(Permission::ReadContent)?;
        Ok(PostSettings::from(&*self.settings.get()))
    }

    pub async fn edit_settings(
        &self,
        actor: &Actor,
        expected: Precondition,
        edit: Edit<PostSettingsPatch>,
    ) -> Result<PostSettings> {
        actor.caller.require(Permission::ManageContent)?;
        let (reason, patch) = edit.check()?;
        let mut problems = Problems::new(&patch.unknown);
        let needs_review = problems.replacement("needs_review", patch.needs_review);
        problems.finish()?;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let old = self.settings.lock(&mut write).await?;
            expected.check(old.version)?;
            let Some(needs_review) = needs_review.filter(|new| *new != old.needs_review) else {
                return Ok(PostSettings::from(&*old));
            };
            let new = SiteSettings { needs_review, ..old.content.clone() };
            let (before, after) = difference(&old.content, &new);
            write.audit(Audit {
                reason: Some(reason.clone()),
                before: before.into(),
                after: after.into(),
                ..Audit::new(actor, "review.changed", "post-settings".into())
            });
            Ok(PostSettings::from(&*self.settings.commit(write, &old, new).await?))
        })
        .await
    }

    pub fn official_member_id(&self) -> Option<MemberId> {
        self.settings.get().official_member_id
    }

    /// Chooses a new id for the official account, unless another request has replaced `unusable` already. The caller
    /// then creates that member.
    pub async fn replace_official_member_id(&self, unusable: Option<MemberId>) -> Result<MemberId> {
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let old = self.settings.lock(&mut write).await?;
            if let Some(id) = old.official_member_id.filter(|id| Some(*id) != unusable) {
                return Ok(id);
            }
            let id = self.platform.ids.next()?;
            let new = SiteSettings { official_member_id: Some(id), ..old.content.clone() };
            self.settings.commit(write, &old, new).await.map(|_| id)
        })
        .await
    }
}
