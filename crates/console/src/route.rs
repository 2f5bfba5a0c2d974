//! A page's path, its place in the menu, and who may see it.

use jishi_kernel::{Caller, Permission, Result};

pub enum Access {
    Everyone,
    Needs(Permission),
    /// Those with the permission, and the staff of a shop, who see only their own shop.
    InShop(Permission),
}

impl Access {
    pub fn check(&self, caller: &Caller) -> Result<()> {
        match self {
            Self::Everyone => Ok(()),
            Self::Needs(permission) => caller.require(*permission),
            Self::InShop(permission) => caller.require_in_shop(*permission).map(drop),
        }
    }
}

pub struct Route {
    /// Its group in the menu. Empty for a page that is not in the menu.
    pub group: &'static str,
    pub path: &'static str,
    pub access: Access,
}

impl Route {
    /// The name of the menu item that the page belongs to.
    pub fn menu_item(&self) -> &'static str {
        self.path.split('/').nth(1).unwrap_or("overview")
    }

    pub fn is_in_menu_of(&self, caller: &Caller) -> bool {
        // The overview only redirects a shop's staff.
        let is_redirect = self.path.is_empty() && caller.shop().is_some();
        !self.group.is_empty() && !is_redirect && self.access.check(caller).is_ok()
    }
}
