//! A struct as the columns of a row.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{DeriveInput, Field, Ident, LitStr, Type};

use crate::fields::{called, named_fields};

#[derive(PartialEq)]
enum Storage {
    Plain,
    Json,
    Flatten,
    Skip,
}

struct Column<'a> {
    ident: &'a Ident,
    field_type: &'a Type,
    name: String,
    storage: Storage,
    is_key: bool,
}

impl<'a> Column<'a> {
    fn parse((ident, field): (&'a Ident, &'a Field)) -> syn::Result<Self> {
        let mut column = Self {
            ident,
            field_type: &field.ty,
            name: ident.to_string(),
            storage: Storage::Plain,
            is_key: false,
        };
        for attribute in called("column", &field.attrs) {
            attribute.parse_nested_meta(|option| {
                match option.path.require_ident()?.to_string().as_str() {
                    "name" => column.name = option.value()?.parse::<LitStr>()?.value(),
                    "key" => column.is_key = true,
                    "json" => column.storage = Storage::Json,
                    "flatten" => column.storage = Storage::Flatten,
                    "skip" => column.storage = Storage::Skip,
                    _ => return Err(option.error("expected name, key, json, flatten or skip")),
                }
                Ok(())
            })?;
        }
        Ok(column)
    }

    fn is_optional(&self) -> bool {
        matches!(self.field_type, Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == "Option"))
    }

    fn read(&self) -> TokenStream {
        let Self { ident, name, .. } = self;
        match (&self.storage, self.is_optional()) {
            (Storage::Plain, false) => quote!(#ident: row.get(#name)?),
            (Storage::Plain, true) => quote!(#ident: row.optional(#name)?),
            (Storage::Json, false) => quote!(#ident: row.json(#name)?),
            (Storage::Json, true) => quote!(#ident: row.optional_json(#name)?),
            (Storage::Flatten, _) => quote!(#ident: jishi_platform::db::FromRow::from_row(row)?),
            (Storage::Skip, _) => quote!(#ident: Default::default()),
        }
    }

    fn push_name(&self) -> TokenStream {
        let Self { field_type, name, .. } = self;
        match self.storage {
            Storage::Plain | Storage::Json => quote!(names.push(#name);),
            Storage::Flatten => quote!(names.extend(<#field_type as jishi_platform::db::Columns>::names());),
            Storage::Skip => quote!(),
        }
    }

    fn push_value(&self) -> TokenStream {
        let ident = self.ident;
        match (&self.storage, self.is_optional()) {
            (Storage::Plain, _) => quote!(values.push(Clone::clone(&self.#ident).into());),
            (Storage::Json, false) => {
                quote!(values.push(jishi_platform::db::Value::json(Some(&self.#ident)));)
            }
            (Storage::Json, true) => {
                quote!(values.push(jishi_platform::db::Value::json(self.#ident.as_ref()));)
            }
            (Storage::Flatten, _) => quote!(jishi_platform::db::Columns::push_values(&self.#ident, values);),
            (Storage::Skip, _) => quote!(),
        }
    }
}

fn parse_columns(input: &DeriveInput) -> syn::Result<Vec<Column<'_>>> {
    named_fields(input)?.into_iter().map(Column::parse).collect()
}

pub fn columns(input: &DeriveInput) -> syn::Result<TokenStream> {
    let DeriveInput { ident: name, vis: visibility, .. } = input;
    let columns = parse_columns(input)?;
    let reads = columns.iter().map(Column::read);
    let names = columns.iter().map(Column::push_name);
    let values = columns.iter().map(Column::push_value);
    let constants = columns.iter().filter(|column| column.storage == Storage::Plain).map(|column| {
        let Column { ident, field_type, name, .. } = column;
        let constant = format_ident!("{}", ident.to_string().to_uppercase());
        quote! {
            #visibility const #constant: jishi_platform::db::ColumnName<#field_type> =
                jishi_platform::db::ColumnName::new(#name);
        }
    });
    Ok(quote! {
        #[automatically_derived]
        #[allow(dead_code, private_interfaces, reason = "few columns are filtered by")]
        impl #name {
            #(#constants)*
        }

        impl jishi_platform::db::FromRow for #name {
            fn from_row(row: &jishi_platform::db::Row) -> jishi_kernel::Result<Self> {
                Ok(Self { #(#reads),* })
            }
        }

        impl jishi_platform::db::Columns for #name {
            fn names() -> &'static [&'static str] {
                static NAMES: std::sync::OnceLock<Vec<&str>> = std::sync::OnceLock::new();
                NAMES.get_or_init(|| {
                    let mut names = Vec::new();
                    #(#names)*
                    names
                })
            }

            fn push_values(&self, values: &mut Vec<jishi_platform::db::Value>) {
                #(#values)*
            }
        }
    })
}

pub fn table(input: &DeriveInput) -> syn::Result<TokenStream> {
    let name = &input.ident;
    let unnamed = || syn::Error::new_spanned(name, "name the table, as in #[table(\"sales_shop\")]");
    let table: LitStr = called("table", &input.attrs).next().ok_or_else(unnamed)?.parse_args()?;
    let marked = parse_columns(input)?.into_iter().filter(|column| column.is_key);
    let mut key = Vec::from_iter(marked.map(|column| column.name));
    if key.is_empty() {
        key.push("id".into());
    }
    let columns = columns(input)?;
    Ok(quote! {
        #columns

        impl jishi_platform::db::Table for #name {
            const TABLE: &'static str = #table;
            const PRIMARY_KEY: &'static [&'static str] = &[#(#key),*];
        }
    })
}
