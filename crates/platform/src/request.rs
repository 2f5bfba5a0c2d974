//! The request that the current task answers, for the log, the metrics, fair shares and its language.
//!
//! A task-local value rather than a tracing span, which would format its fields for every request.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::net::IpAddr;

use http::HeaderValue;
use jishi_kernel::{Caller, KeyId};

use crate::requester::{Priority, Requester};

const MAX_ID_BYTES: usize = 64;

tokio::task_local! {
    static CURRENT: Request;
}

struct Request {
    id: RequestId,
    client_address: OnceCell<IpAddr>,
    accept_language: OnceCell<HeaderValue>,
    template: OnceCell<Cow<'static, str>>,
    caller: Cell<CallerKind>,
    requester: Cell<Requester>,
}

enum RequestId {
    Given(String),
    /// Formatted only when it is asked for.
    Random(u64),
}

/// The kind of a caller. It has few enough values for a metric's label.
#[derive(Clone, Copy, PartialEq)]
pub enum CallerKind {
    Anonymous,
    Member,
    Operator,
    Admin,
    Service(KeyId),
}

impl From<&Caller> for CallerKind {
    fn from(caller: &Caller) -> Self {
        match caller {
            Caller::Member(_) => Self::Member,
            Caller::Service(service) => Self::Service(service.key_id),
            Caller::Operator(_) => Self::Operator,
            Caller::Admin | Caller::CommandLine | Caller::Job(_) => Self::Admin,
        }
    }
}

impl std::fmt::Display for CallerKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Anonymous => formatter.write_str("anonymous"),
            Self::Member => formatter.write_str("member"),
            Self::Operator => formatter.write_str("operator"),
            Self::Admin => formatter.write_str("admin"),
            Self::Service(key_id) => write!(formatter, "service:{key_id}"),
        }
    }
}

/// Runs `work` under the id that a gateway gave it, if that is fit for a log line, or else under a new one.
pub fn with_id<F: Future>(given: Option<&[u8]>, work: F) -> impl Future<Output = F::Output> + use<F> {
    let is_plain = |id: &&str| {
        (1..=MAX_ID_BYTES).contains(&id.len())
            && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:".contains(&byte))
    };
    let given = given.and_then(|id| str::from_utf8(id).ok()).filter(is_plain);
    let request = Request {
        id: given.map_or_else(|| RequestId::Random(rand::random()), |id| RequestId::Given(id.to_owned())),
        client_address: OnceCell::new(),
        accept_language: OnceCell::new(),
        template: OnceCell::new(),
        caller: CallerKind::Anonymous.into(),
        requester: Requester::EVERYONE.into(),
    };
    CURRENT.scope(request, work)
}

/// `None` in background work.
pub fn id() -> Option<String> {
    Some(id_header()?.to_str().ok()?.to_owned())
}

pub fn id_header() -> Option<HeaderValue> {
    let header = |request: &Request| match &request.id {
        RequestId::Given(id) => HeaderValue::from_str(id).ok(),
        RequestId::Random(number) => {
            let mut digits = [0; 16];
            hex::encode_to_slice(number.to_be_bytes(), &mut digits).ok()?;
            HeaderValue::from_bytes(&digits).ok()
        }
    };
    CURRENT.try_with(header).ok()?
}

/// `None` in background work.
pub fn client_address() -> Option<IpAddr> {
    CURRENT.try_with(|request| request.client_address.get().copied()).ok().flatten()
}

/// Until the caller is known, the request counts against the share of this address.
pub fn set_client_address(address: IpAddr) {
    let _ = CURRENT.try_with(|request| request.client_address.set(address));
    set_requester(Requester::anonymous(address));
}

pub fn accept_language() -> Option<HeaderValue> {
    CURRENT.try_with(|request| request.accept_language.get().cloned()).ok().flatten()
}

pub fn set_accept_language(header: HeaderValue) {
    let _ = CURRENT.try_with(|request| request.accept_language.set(header));
}

/// The template of the request's route, such as `/v1/shops/{id}`. It is empty in background work.
pub fn template() -> Cow<'static, str> {
    CURRENT.try_with(|request| request.template.get().cloned()).ok().flatten().unwrap_or_default()
}

pub fn set_template(template: Cow<'static, str>) {
    let _ = CURRENT.try_with(|request| request.template.set(template));
}

pub fn caller() -> CallerKind {
    CURRENT.try_with(|request| request.caller.get()).unwrap_or(CallerKind::Anonymous)
}

pub fn set_caller(kind: CallerKind) {
    let _ = CURRENT.try_with(|request| request.caller.set(kind));
}

/// Names the caller whose token has been checked. A priority that the route gave is kept.
pub fn set_authenticated(caller: &Caller) {
    let _ = CURRENT.try_with(|request| {
        let mut requester = Requester::from(caller);
        if request.requester.get().priority == Priority::Order {
            requester = requester.at_least(Priority::Order);
        }
        request.caller.set(caller.into());
        request.requester.set(requester);
    });
}

/// Whose share the current task's work counts against: the caller, or their address until they are known.
pub fn requester() -> Requester {
    CURRENT.try_with(|request| request.requester.get()).unwrap_or(Requester::EVERYONE)
}

pub fn set_requester(requester: Requester) {
    let _ = CURRENT.try_with(|request| request.requester.set(requester));
}
