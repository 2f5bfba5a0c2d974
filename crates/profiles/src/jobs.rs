//! The background jobs of profiles.

use std::sync::Arc;
use std::time::Duration;

use jishi_platform::jobs::Job;

use crate::{Profiles, bulk, reindex};

const POLL_INTERVAL: Duration = Duration::from_secs(15);

impl Profiles {
    pub fn jobs(self: &Arc<Self>) -> Vec<Job> {
        vec![
            Job::of(self, reindex::JOB, POLL_INTERVAL, |profiles| async move { profiles.reindex().await }),
            Job::of(
                self,
                bulk::JOB,
                POLL_INTERVAL,
                |profiles| async move { profiles.run_bulk_edits().await },
            ),
            Job::of(self, "profiles.expire_tags", POLL_INTERVAL, |profiles| async move {
                profiles.expire_tags().await
            }),
        ]
    }
}
