//! The derives for rows and requests, and `#[boxed]`. They are documented where they are exported: in
//! `jishi_platform::db`, `jishi_kernel::input` and `jishi_kernel`.

mod boxed;
mod enums;
mod fields;
mod request;
mod row;

use proc_macro::TokenStream;
use syn::DeriveInput;

fn expand(
    input: TokenStream,
    derive: fn(&DeriveInput) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    syn::parse(input).and_then(|input| derive(&input)).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[proc_macro_derive(Table, attributes(table, column))]
pub fn table(input: TokenStream) -> TokenStream {
    expand(input, row::table)
}

#[proc_macro_derive(Columns, attributes(column))]
pub fn columns(input: TokenStream) -> TokenStream {
    expand(input, row::columns)
}

#[proc_macro_derive(Column)]
pub fn column(input: TokenStream) -> TokenStream {
    expand(input, enums::column)
}

#[proc_macro_derive(Choice)]
pub fn choice(input: TokenStream) -> TokenStream {
    expand(input, enums::choice)
}

#[proc_macro_derive(Request, attributes(request))]
pub fn request(input: TokenStream) -> TokenStream {
    expand(input, request::request)
}

#[proc_macro_attribute]
pub fn boxed(_: TokenStream, item: TokenStream) -> TokenStream {
    syn::parse(item).and_then(boxed::expand).unwrap_or_else(syn::Error::into_compile_error).into()
}
