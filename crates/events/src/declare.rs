//! The two macros that declare events.

/// Declares a domain's events, and lists them in `TYPES`. The doc comment of each is its description in the docs.
///
/// ```ignore
/// events! {
///     /// Reconciliation has repaired a balance.
///     #[event("jishi.points.corrected", subject = "points/{member_id}")]
///     struct PointsCorrected { member_id: MemberId, balance: i64 }
///
///     /// An order was paid.
///     #[event("jishi.order.paid")]
///     struct OrderPaid(OrderData);
/// }
/// ```
///
/// The second form is for events that share their subject and fields: see `event_data!`.
macro_rules! events {
    ($(
        $(#[doc = $doc:literal])+
        #[event($type:literal $(, subject = $subject:literal)?)]
        struct $name:ident $body:tt $(;)?
    )*) => {
        $(
            events!(@struct $(#[doc = $doc])+ $name $($subject)? $body);

            impl $crate::Event for $name {
                const TYPE: &'static str = $type;

                fn subject(&self) -> String {
                    self.format_subject()
                }
            }
        )*

        pub(crate) const TYPES: &[$crate::event_type::EventType] =
            &[$($crate::event_type::EventType::of::<$name>($name::SUBJECT, $name::FIELDS, concat!($($doc),+))),*];
    };

    (@struct $(#[$doc:meta])+ $name:ident $subject:literal { $($fields:tt)* }) => {
        $crate::declare::event_data! {
            $(#[$doc])+
            struct $name, subject = $subject { $($fields)* }
        }
    };

    (@struct $(#[$doc:meta])+ $name:ident ($data:ty)) => {
        $(#[$doc])+
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        pub struct $name(pub $data);

        impl $name {
            const SUBJECT: &str = <$data>::SUBJECT;
            const FIELDS: &[&str] = <$data>::FIELDS;
        }

        impl std::ops::Deref for $name {
            type Target = $data;

            fn deref(&self) -> &$data {
                &self.0
            }
        }
    };
}

/// Declares the subject and the fields that several events share. The subject may name any of the fields.
macro_rules! event_data {
    (
        $(#[$doc:meta])*
        struct $name:ident, subject = $subject:literal {
            $($(#[$field_doc:meta])* $field:ident: $field_type:ty),* $(,)?
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $field_type),*
        }

        impl $name {
            const SUBJECT: &str = $subject;
            const FIELDS: &[&str] = &[$(stringify!($field)),*];

            #[allow(unused_variables, clippy::useless_format, reason = "a subject names few fields, or none")]
            fn format_subject(&self) -> String {
                let Self { $($field),* } = self;
                format!($subject)
            }
        }
    };
}

pub(crate) use {event_data, events};
