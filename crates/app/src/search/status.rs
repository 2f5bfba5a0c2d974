//! What an administrator sees of the index, and can do to it.

use jishi_kernel::input::Reason;
use jishi_kernel::{Actor, Caller, Permission, Result, boxed};
use jishi_platform::audit::Audit;
use jishi_platform::db::retrying;
use jishi_platform::outbox;
use jishi_search::{IndexState, Settings};
use serde::Serialize;
use utoipa::ToSchema;

use super::progress::Progress;
use crate::App;

#[derive(Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum SearchEngine {
    Embedded,
    /// Or Elasticsearch.
    OpenSearch,
}

/// As the instance that answers sees it.
#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
pub struct SearchStatus {
    pub engine: SearchEngine,
    pub state: IndexState,
    /// How long ago the index last had every change.
    pub lag_seconds: i64,
    /// The events that it has yet to read. It is absent until the index was filled from the tables.
    pub events_behind: Option<i64>,
    /// How many posts, shops and members the engine has refused for good. No search finds them.
    pub refused_documents: Option<i64>,
    /// Why the engine cannot be read.
    pub error: Option<String>,
}

#[boxed]
impl App {
    pub async fn search_status(&self, caller: &Caller) -> Result<SearchStatus> {
        caller.require(Permission::ManageSystem)?;
        // So that the event of a write that was just acknowledged counts.
        outbox::number_committed(&self.platform).await?;
        let newest_number = *outbox::positions(&self.platform.db).await?.end();
        let index = &self.search.index;
        let checkpoint = index.checkpoint().await;
        let progress =
            checkpoint.as_ref().ok().and_then(|checkpoint| checkpoint.as_ref()?.progress::<Progress>());
        let position = progress.filter(|progress| progress.scan.is_none()).map(|progress| progress.position);
        let refused_documents = match &checkpoint {
            Ok(Some(checkpoint)) => index.count_refused(checkpoint).await.ok(),
            _ => None,
        };
        Ok(SearchStatus {
            engine: match self.settings.search {
                Settings::Embedded(_) => SearchEngine::Embedded,
                Settings::OpenSearch(_) => SearchEngine::OpenSearch,
            },
            state: index.health.state(),
            lag_seconds: index.health.lag().as_secs() as i64,
            events_behind: position.map(|position| (newest_number - position.number).max(0)),
            refused_documents,
            error: checkpoint.err().map(|error| error.to_string()),
        })
    }

    /// Removes the index that this instance uses. It is then built again in the background.
    pub async fn rebuild_search_index(&self, actor: &Actor, reason: Reason) -> Result<()> {
        actor.caller.require(Permission::ManageSystem)?;
        let reason = reason.check()?;
        self.search.index.recreate().await?;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let audit = Audit::new(actor, "search.rebuilt", "search".to_owned());
            write.audit(Audit { reason: Some(reason.clone()), ..audit });
            write.commit().await
        })
        .await
    }
}
