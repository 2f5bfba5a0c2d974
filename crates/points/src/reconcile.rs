//! Checks each account against its ledger, and the gates in Redis against both.

use std::collections::{BTreeMap, BTreeSet};

use jishi_kernel::{Actor, Id, MemberId, Result};
use jishi_platform::Platform;
use jishi_platform::cache::Invalidation;
use jishi_platform::db::{Reader, Transaction};
use jishi_platform::documents::Edition;
use jishi_platform::reconcile::{Drift, Reconciliation};
use serde_json::json;

use crate::account::{Account, Standing};
use crate::rules::Rules;
use crate::store;
use crate::write_behind::Gate;

const ACCOUNTS_PER_CHECK: usize = 1024;
const ENTRIES_PER_READ: i64 = 4096;

/// What one member's ledger adds up to.
#[derive(Default)]
struct Sum {
    standing: Standing,
    /// The first place where the ledger contradicts itself.
    flaw: Option<String>,
    entries: usize,
}

/// For the members from `first` to `through`.
async fn add_up(transaction: &mut Transaction, first: i64, through: i64) -> Result<BTreeMap<MemberId, Sum>> {
    let (mut reader, mut sums, mut last) =
        (Reader::Locking(transaction), BTreeMap::<_, Sum>::new(), Some((first, 0)));
    while let Some(after) = last {
        let entries = store::entries_after(&mut reader, after, through, ENTRIES_PER_READ).await?;
        for entry in &entries {
            let sum = sums.entry(entry.member_id).or_default();
            let is_next = entry.number == sum.standing.last_number + 1;
            sum.standing.apply(entry);
            sum.entries += 1;
            if !is_next {
                sum.flaw.get_or_insert_with(|| format!("an entry is missing before {}", entry.id));
            } else if entry.balance != sum.standing.balance {
                let total = sum.standing.balance;
                sum.flaw.get_or_insert_with(|| {
                    format!(
                        "entry {} records a balance of {}, but the sum is {total}",
                        entry.id, entry.balance
                    )
                });
            }
        }
        last = entries.get(ENTRIES_PER_READ as usize - 1).map(|entry| (entry.member_id.get(), entry.number));
    }
    Ok(sums)
}

const LEDGER: &str = "points.ledger";

fn judge(member_id: MemberId, stored: &Standing, Sum { standing, flaw, .. }: &Sum) -> Option<Drift> {
    let (check, detail) = match flaw {
        Some(flaw) => (LEDGER, flaw.clone()),
        None if stored.last_number > standing.last_number => {
            (LEDGER, "its newest entries are missing".into())
        }
        None if stored == standing => return None,
        None => {
            let (stored, actual) = jishi_platform::audit::difference(stored, standing);
            ("points.account", format!("it holds {}, but its ledger gives {}", json!(stored), json!(actual)))
        }
    };
    Some(Drift { check, subject: format!("points/{member_id}"), detail })
}

pub async fn reconcile(platform: &Platform, run: &mut Reconciliation) -> Result<()> {
    let (gate, mut after) = (Gate::if_ever_used(platform).await?, 0);
    while after < i64::MAX {
        let mut snapshot = platform.db.snapshot().await?;
        let accounts: Vec<Account> =
            snapshot.all(store::select_accounts_after(after, ACCOUNTS_PER_CHECK)).await?;
        let through = accounts.get(ACCOUNTS_PER_CHECK - 1).map_or(i64::MAX, |last| last.member_id.get());
        let sums = add_up(&mut snapshot, after + 1, through).await?;
        drop(snapshot);
        run.count("points accounts", accounts.len());
        run.count("points entries", sums.values().map(|sum| sum.entries).sum());
        let stored: BTreeMap<_, _> =
            accounts.iter().map(|account| (account.member_id, &account.standing)).collect();
        let (no_account, no_ledger) = (Standing::default(), Sum::default());
        for &id in BTreeSet::from_iter(stored.keys().chain(sums.keys())) {
            let Some(drift) =
                judge(id, stored.get(&id).unwrap_or(&&no_account), sums.get(&id).unwrap_or(&no_ledger))
            else {
                continue;
            };
            let is_repaired = run.try_repair(|actor| repair(platform, id, actor)).await?;
            run.report(&drift, is_repaired);
        }
        if let Some(gate) = &gate {
            gate.reconcile(&accounts, run).await?;
        }
        after = through;
    }
    Ok(())
}

/// Returns whether it is right now. Only a ledger that agrees with itself is believed.
async fn repair(platform: &Platform, id: MemberId, actor: &Actor) -> Result<bool> {
    let rules = Edition::<Rules>::peek(Some(&platform.db)).await?;
    let (mut write, now) = (platform.write().await?, platform.clock.now());
    let stored: Option<Account> = write.one(store::select_accounts([id]).for_update()).await?;
    let sum = add_up(&mut write, id.get(), id.get()).await?.remove(&id).unwrap_or_default();
    // A lost row's version is unknown, and the caches must take the new one for higher.
    let mut account =
        stored.clone().unwrap_or(Account { version: now.as_millis(), ..Account::blank(id, now) });
    let drift = match judge(id, &account.standing, &sum) {
        Some(drift) if drift.check != LEDGER => drift,
        drift => return Ok(drift.is_none()),
    };
    account.standing = sum.standing;
    account.touch(now);
    let event = account.event("jishi.points.corrected", json!({"balance": account.standing.balance}));
    write.emit(event.invalidating(Invalidation::of(&account)));
    let tier_change = account.move_to(rules.level_for(&account.standing), &rules);
    // A lost row had its level already.
    if let Some(event) = tier_change.filter(|_| stored.is_some()) {
        write.emit(event);
    }
    write.audit(drift.audit(actor));
    store::save_account(&mut write, &account, stored.is_some()).await?;
    write.commit().await.map(|()| true)
}
