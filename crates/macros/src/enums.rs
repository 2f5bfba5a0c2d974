//! An enum as a column, and as a field of a request.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput};

pub fn column(input: &DeriveInput) -> syn::Result<TokenStream> {
    let name = &input.ident;
    let Data::Enum(data) = &input.data else {
        return Err(syn::Error::new_spanned(name, "Column is derived for an enum"));
    };
    // A number that follows from the order would change when a variant is added above it.
    if let Some(variant) = data.variants.iter().find(|variant| variant.discriminant.is_none()) {
        return Err(syn::Error::new_spanned(variant, "give each stored variant its number"));
    }
    let variants = data.variants.iter().map(|variant| &variant.ident);
    Ok(quote! {
        jishi_platform::integer_column!(#name, |variant| variant as i64, |code| {
            [#(Self::#variants),*].into_iter().find(|variant| *variant as i64 == code)
        });
    })
}

pub fn choice(input: &DeriveInput) -> syn::Result<TokenStream> {
    let name = &input.ident;
    Ok(quote! {
        impl jishi_kernel::input::FromJson for #name {
            fn from_json(value: serde_json::Value) -> std::result::Result<Self, jishi_kernel::input::Invalid> {
                jishi_kernel::input::one_of(value, <Self as strum::VariantArray>::VARIANTS)
            }
        }

        jishi_kernel::schema_by_reference!(#name);
    })
}
