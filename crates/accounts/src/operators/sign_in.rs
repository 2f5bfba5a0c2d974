//! An operator's password, and the sessions that it opens. A session is read from the database on each
//! request, so a change of role or status holds at once.

use std::net::IpAddr;
use std::time::Duration;

use jishi_kernel::input::{Problems, Request, Required, Unknown};
use jishi_kernel::{Actor, Caller, Error, Id, Result, boxed};
use jishi_platform::Write;
use jishi_platform::db::retrying;
use jishi_platform::limits::network;
use serde::Serialize;
use utoipa::ToSchema;

use super::Operators;
use super::manage::audit;
use super::model::{self, Operator, OperatorStatus};
use super::password::{self, NewPassword, Password};
use super::store::{self, OperatorSessionRow};
use crate::errors;
use crate::secret::{self, TokenFormat};

const SESSION_TOKEN: TokenFormat = TokenFormat("jso");
const SESSION_LIFETIME: Duration = Duration::from_secs(12 * 3600);

#[derive(Request)]
pub struct SignIn {
    username: Required<String>,
    password: Required<Password>,
    unknown: Unknown,
}

#[derive(Request)]
pub struct PasswordChange {
    current_password: Required<Password>,
    new_password: Required<NewPassword>,
    unknown: Unknown,
}

#[derive(Serialize, ToSchema)]
pub struct OperatorSession {
    pub access_token: String,
    #[schema(example = "Bearer")]
    pub token_type: &'static str,
    /// Seconds.
    pub expires_in: u64,
    pub operator: Operator,
}

#[boxed]
impl Operators {
    /// `None` if the token does not have the form of an operator's.
    pub async fn identify(&self, token: &str) -> Result<Option<Caller>> {
        let Some((session_id, secret)) = SESSION_TOKEN.parse(token) else { return Ok(None) };
        let find = store::select_signed_in(session_id, secret::hash(secret), self.platform.clock.now());
        let operator = self.platform.db.one(find).await?;
        let operator = operator.ok_or_else(errors::session_ended)?;
        Ok(Some(as_caller(&operator, session_id)))
    }

    pub async fn sign_in(&self, address: Option<IpAddr>, request: SignIn) -> Result<OperatorSession> {
        let mut problems = Problems::new(&request.unknown);
        let username = problems
            .required_with("username", request.username, |name| model::check_username(name.trim().into()));
        let password = problems.required("password", request.password);
        let (username, password) = problems.finish_with(|| username.zip(password))?;
        let checked =
            self.check_password(address, &username, password).await?.ok_or_else(errors::wrong_credentials)?;

        let session_id = self.platform.ids.next_raw()?;
        let secret = secret::generate();
        let operator = retrying(|| async {
            let (mut write, operator) = self.lock_if_password_unchanged(&checked).await?;
            let now = self.platform.clock.now();
            let session = OperatorSessionRow {
                id: session_id,
                operator_id: operator.id,
                secret_hash: secret::hash(&secret),
                expires_at: now + SESSION_LIFETIME,
                created_at: now,
            };
            write.insert_row(&session).await?;
            let actor = Actor { caller: as_caller(&operator, session_id), address };
            write.audit(audit(&actor, "operator.signed_in", operator.id));
            write.commit().await.map(|()| operator)
        })
        .await?;
        let access_token = SESSION_TOKEN.format(session_id, &secret);
        Ok(OperatorSession {
            access_token,
            token_type: "Bearer",
            expires_in: SESSION_LIFETIME.as_secs(),
            operator,
        })
    }

    pub async fn sign_out(&self, caller: &Caller) -> Result<()> {
        self.platform.db.execute(store::delete_session(caller.operator()?.session_id)).await.map(drop)
    }

    /// Ends the operator's other sessions.
    pub async fn change_password(&self, actor: &Actor, change: PasswordChange) -> Result<()> {
        let Operator { username, .. } = self.read(&actor.caller, actor.caller.operator()?.id).await?;
        let mut problems = Problems::new(&change.unknown);
        let current = problems.required("current_password", change.current_password);
        let new = problems.required("new_password", change.new_password);
        let (current, new) = problems.finish_with(|| current.zip(new))?;
        let wrong = Error::invalid("current_password", errors::wrong_password());
        let checked = self.check_password(actor.address, &username, current).await?.ok_or(wrong)?;
        let password_hash = password::hash(new).await?;
        retrying(|| async {
            let (write, old) = self.lock_if_password_unchanged(&checked).await?;
            let new = Operator { password_hash: password_hash.clone(), ..old.clone() };
            self.commit_change(write, actor, None, old, new).await.map(drop)
        })
        .await
    }

    /// The operator, if that is their password. An unknown name is throttled like any other.
    async fn check_password(
        &self,
        address: Option<IpAddr>,
        username: &str,
        password: String,
    ) -> Result<Option<Operator>> {
        let operator: Option<Operator> = self.platform.db.one(store::select_named(username)).await?;
        let hash = operator.as_ref().map(|operator| operator.password_hash.clone());
        // The limits' keys include the hash, so a new password resets the counts.
        let target = format!("{username} {hash:?}");
        let network = network(address);
        let allowances = [
            password::NAME_AND_ADDRESS_LIMIT.for_subject(format!("{target} {network}")),
            password::NAME_LIMIT.for_subject(target),
            password::ADDRESS_LIMIT.for_subject(&network),
        ];
        // Counted beforehand, so that guesses made all at once count too.
        self.platform.limits.acquire(&allowances).await?;
        if !password::matches(password, hash).await? {
            let operator_id = operator.map(|operator| operator.id.get());
            tracing::warn!(
                request_id = jishi_platform::request::id(),
                operator_id,
                "an operator's sign-in failed"
            );
            return Ok(None);
        }
        self.platform.limits.release(&allowances).await.map(|()| operator)
    }

    /// Refuses if the password was changed while it was checked.
    async fn lock_if_password_unchanged(&self, checked: &Operator) -> Result<(Write, Operator)> {
        let mut write = self.platform.write().await?;
        let operator: Option<Operator> = write.one(store::select(checked.id).for_update()).await?;
        let operator = operator
            .filter(|operator| operator.password_hash == checked.password_hash)
            .ok_or_else(errors::wrong_credentials)?;
        match operator.status {
            OperatorStatus::Active => Ok((write, operator)),
            OperatorStatus::Disabled => Err(errors::operator_disabled()),
        }
    }
}

fn as_caller(&Operator { id, role, shop_id, .. }: &Operator, session_id: i64) -> Caller {
    Caller::Operator(jishi_kernel::Operator { id, session_id, role, shop_id })
}
