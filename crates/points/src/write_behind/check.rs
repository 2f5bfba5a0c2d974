//! Compares the gates with the accounts.

use std::sync::LazyLock;

use jishi_kernel::{MemberId, Result};
use jishi_platform::reconcile::{Check, Discrepancy, Reconciliation};
use jishi_platform::redis::Link;
use jishi_platform::stream;
use redis::Script;

use super::gate::{Gate, by_shard};
use crate::account::{self, Account};
use crate::posting::Posting;
use crate::{errors, store};

const GATE: Check = Check { name: "points.gate", title: errors::gate_check };

static INSPECT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("inspect.lua")));

/// A gate's id, its total, and the last posting that it queued.
type GateState = (i64, i64, i64);

/// What the gate adds to the account's balance.
fn unsettled((id, total, _): GateState, account: &Account) -> i64 {
    if id == account.gate.id { total - account.gate.total } else { total }
}

impl Gate {
    /// A gate is wrong if it still adds something when the stream holds nothing of its member's.
    pub async fn reconcile(&self, accounts: &[Account], run: &mut Reconciliation) -> Result<()> {
        let Some(link) = self.platform.redis.link() else {
            run.skip(match self.platform.redis.servers() {
                Some(servers) => errors::skipped_while_redis_is_down(&servers.to_string()),
                None => errors::skipped_without_redis(),
            });
            return Ok(());
        };
        for (shard, accounts) in by_shard(accounts.iter(), |account| account.member_id) {
            let states = self.inspect(&link, shard, accounts.iter().map(|account| account.member_id)).await?;
            let mut suspects: Vec<_> =
                states.into_iter().zip(accounts).filter(|(state, _)| state.0 != 0).collect();
            run.count(errors::gates(), suspects.len());
            suspects.retain(|(state, account)| unsettled(*state, account) != 0);
            if suspects.is_empty() {
                continue;
            }
            let queued: Vec<Posting> = stream::pending_items(&link, &self.stream_key(shard)).await?;
            for (state, Account { member_id, .. }) in suspects {
                if queued.iter().all(|posting| posting.member_id != *member_id) {
                    self.confirm(&link, shard, *member_id, state, run).await?;
                }
            }
        }
        Ok(())
    }

    /// The account is read after the stream, and the gate once more, so that all three are of one moment.
    async fn confirm(
        &self,
        link: &Link,
        shard: usize,
        member_id: MemberId,
        state: GateState,
        run: &mut Reconciliation,
    ) -> Result<()> {
        let Some(account) = self.platform.db.one::<Account>(store::select_accounts([member_id])).await?
        else {
            return Ok(());
        };
        let balance = account.totals.balance;
        let excess = unsettled(state, &account);
        if excess == 0 || self.inspect(link, shard, [member_id].into_iter()).await? != [state] {
            return Ok(());
        }
        let detail = errors::wrong_gate(balance + excess, balance);
        let discrepancy = Discrepancy { check: GATE, subject: account::subject(member_id), detail };
        if let Some(actor) = &run.repairer {
            link.query::<()>(redis::cmd("DEL").arg(self.gate_key(member_id))).await?;
            discrepancy.record_repair(&self.platform, actor).await?;
        }
        run.report(&discrepancy, run.repairer.is_some());
        Ok(())
    }

    async fn inspect(
        &self,
        link: &Link,
        shard: usize,
        members: impl Iterator<Item = MemberId>,
    ) -> Result<Vec<GateState>> {
        let gates: Vec<_> = members.map(|member_id| self.gate_key(member_id)).collect();
        link.run(INSPECT.key(self.shard_key(shard)).key(gates).arg(self.platform.redis.generation())).await
    }
}
