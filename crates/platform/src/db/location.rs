//! Where the database is.

use std::path::PathBuf;

use sqlx::mysql::{MySqlConnectOptions, MySqlSslMode};
use url::Url;

const FORM: &str = "write it as mysql://user:password@host:3306/database, with any of @ / ? # % in the password percent-encoded";

#[derive(Clone, Debug)]
pub enum Location {
    /// The folder that holds the SQLite file.
    Embedded(PathBuf),
    MySql(Box<MySqlConnectOptions>),
}

impl Location {
    pub const SQLITE_FILE: &str = "jishi.db";

    /// The error never repeats the URL, which may hold a password.
    pub fn parse_mysql(url: &str) -> Result<Self, String> {
        if !url.starts_with("mysql://") && !url.starts_with("mariadb://") {
            return Err(format!("is not a MySQL URL; {FORM}, or leave it unset to use SQLite"));
        }
        let unreadable = || format!("cannot be read; {FORM}");
        let tls = tls_mode(&url.parse().map_err(|_| unreadable())?)?;
        let options: MySqlConnectOptions = url.parse().map_err(|_| unreadable())?;
        if options.get_database().is_none() {
            return Err(format!("names no database; {FORM}"));
        }
        Ok(Self::MySql(Box::new(options.ssl_mode(tls))))
    }
}

/// Off unless it is asked for, in the driver's words or in those of a JDBC URL, which the driver would ignore.
fn tls_mode(url: &Url) -> Result<MySqlSslMode, String> {
    let parameter =
        |names: &[&str]| url.query_pairs().find(|(name, _)| names.contains(&&**name)).map(|(_, value)| value);
    if let Some(mode) = parameter(&["ssl-mode", "sslmode", "sslMode"]) {
        return mode.parse().map_err(|_| {
            "has an unknown ssl-mode; use disabled, preferred, required, verify_ca or verify_identity".into()
        });
    }
    Ok(if parameter(&["ssl-ca", "sslca"]).is_some() {
        MySqlSslMode::VerifyCa
    } else if parameter(&["requireSSL"]).is_some_and(|value| value == "true") {
        MySqlSslMode::Required
    } else if parameter(&["useSSL"]).is_some_and(|value| value == "true") {
        MySqlSslMode::Preferred
    } else {
        MySqlSslMode::Disabled
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tls_is_used_when_the_url_asks_for_it_in_any_usual_way() {
        let mode =
            |query: &str| format!("{:?}", tls_mode(&format!("mysql://db/jishi?{query}").parse().unwrap()));
        assert_eq!(mode(""), "Ok(Disabled)");
        assert_eq!(mode("useSSL=false&serverTimezone=UTC"), "Ok(Disabled)");
        assert_eq!(mode("useSSL=true"), "Ok(Preferred)");
        assert_eq!(mode("useSSL=true&requireSSL=true"), "Ok(Required)");
        assert_eq!(mode("ssl-ca=ca.pem"), "Ok(VerifyCa)");
        assert_eq!(mode("ssl-ca=ca.pem&sslMode=VERIFY_IDENTITY"), "Ok(VerifyIdentity)");
        assert!(mode("ssl-mode=yes").contains("unknown ssl-mode"));
    }
}
