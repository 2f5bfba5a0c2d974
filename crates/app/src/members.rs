//! A member is a profile and an account with one id.

use std::net::IpAddr;
use std::slice;

use jishi_accounts::account::{self, Account, AccountPatch, Book, DetailsPatch, Handle};
use jishi_accounts::codes::PhoneProof;
use jishi_accounts::sessions;
use jishi_kernel::input::{Edit, Problems};
use jishi_kernel::{Actor, Caller, Error, Id, MemberId, Permission, Precondition, Result};
use jishi_platform::Write;
use jishi_platform::db::retrying;
use jishi_profiles::{Change, NewProfile, ProfileView, Status};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::App;

#[derive(Deserialize, ToSchema)]
#[schema(example = json!({"nickname": "阿木"}))]
pub struct NewMember {
    // First, since the profile refuses every key that is left.
    #[serde(flatten)]
    details: DetailsPatch,
    #[serde(flatten)]
    profile: NewProfile,
}

pub(crate) struct Arrival {
    pub member_id: MemberId,
    pub is_new: bool,
}

impl App {
    pub async fn create_member(&self, actor: &Actor, new: NewMember) -> Result<ProfileView> {
        actor.caller.require(Permission::CreateMembers)?;
        let created = retrying(|| async {
            let mut problems = Problems::default();
            let change = self.profiles.draft(new.profile.clone(), &mut problems)?;
            let mut write = self.platform.write().await?;
            self.enrol(&mut write, actor, &change, &new.details, problems).await?;
            write.commit().await.map(|()| self.profiles.echo(&change.after))
        });
        created.await.map_err(|error| match error {
            Error::Duplicate => Error::conflict("already_exists", "a member with this id exists"),
            other => other,
        })
    }

    /// The member who holds `handle`, created if there is none.
    pub(crate) async fn find_or_enrol(
        &self,
        write: &mut Write,
        handle: Handle,
        address: Option<IpAddr>,
    ) -> Result<Arrival> {
        // Locked, or a phone that is being taken from its member could still open a session.
        if let Some(id) = write.one(handle.select_holder().for_update()).await? {
            return Ok(Arrival { member_id: MemberId::new(id), is_new: false });
        }
        let change = self.profiles.draft_blank()?;
        let actor = Actor { caller: Caller::Member(change.after.id), address };
        match self.enrol(write, &actor, &change, &handle.into(), Problems::default()).await {
            // The handle was taken since the look above, and the next attempt will find its holder.
            Err(Error::Invalid(_)) => Err(Error::Duplicate.retry_if_duplicate()),
            outcome => outcome.map(|()| Arrival { member_id: change.after.id, is_new: true }),
        }
    }

    async fn enrol(
        &self,
        write: &mut Write,
        actor: &Actor,
        change: &Change,
        details: &DetailsPatch,
        mut problems: Problems,
    ) -> Result<()> {
        let id = change.after.id;
        let mut book = Book::open(write, id, details).await?;
        book.enter(id, book.draft(id, details, &mut problems), &self.platform.clock);
        problems.finish()?;
        jishi_profiles::save(write, slice::from_ref(change), actor, None).await?;
        book.save(write, actor, None).await
    }

    pub async fn read_account(&self, actor: &Actor, id: MemberId) -> Result<Account> {
        actor.caller.require_for(id, Permission::ReadAccounts)?;
        self.profiles.find(id).await?.ok_or(Error::NotFound("member"))?;
        account::read(&self.platform, actor, id).await
    }

    /// The reply is masked, like any other read by staff.
    pub async fn edit_account(
        &self,
        actor: &Actor,
        id: MemberId,
        expected: Precondition,
        edit: Edit<AccountPatch>,
    ) -> Result<Account> {
        actor.caller.require(Permission::EditAccounts)?;
        let (reason, AccountPatch { details, unknown }) = edit.check()?;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let status = jishi_profiles::stored_status(&mut write, id).await?;
            status.filter(|status| *status != Status::Erased).ok_or(Error::NotFound("member"))?;
            let (mut book, mut problems) =
                (Book::open(&mut write, id, &details).await?, Problems::new(&unknown));
            expected.check(book.account(id).version)?;
            let new = book.draft(id, &details, &mut problems);
            problems.finish()?;
            if !book.enter(id, new, &self.platform.clock) {
                write.audit(account::read_by(actor, id));
            }
            book.save(&mut write, actor, Some(&reason)).await?;
            write.commit().await.map(|()| book.account(id).masked())
        })
        .await
    }

    /// Binds a phone to the member, in place of any other.
    pub async fn set_own_phone(
        &self,
        actor: &Actor,
        token: &str,
        id: MemberId,
        proof: PhoneProof,
    ) -> Result<Account> {
        actor.caller.require_self(id)?;
        let guess = self.codes.read(proof)?;
        let patch = Handle::Phone(guess.phone.clone()).into();
        retrying(|| async {
            let mut write = self.codes.redeem(&guess).await?;
            let (mut book, mut problems) = (Book::open(&mut write, id, &patch).await?, Problems::default());
            book.own_session = self.tokens.session_of(token);
            if let Some(session_id) = book.own_session {
                sessions::require_live(&mut write, session_id).await?;
            }
            book.enter(id, book.draft(id, &patch, &mut problems), &self.platform.clock);
            problems.finish()?;
            book.save(&mut write, actor, None).await?;
            write.commit().await.map(|()| book.account(id))
        })
        .await
    }
}
