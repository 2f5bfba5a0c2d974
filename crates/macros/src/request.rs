//! A struct as the body or the query of a request, with its OpenAPI schema.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Expr, Field, Ident, LitStr, Type, parse_quote};

use crate::fields::{called, doc_comment, named_fields};

#[derive(Default)]
struct Options {
    name: Option<LitStr>,
    example: Option<Expr>,
    create: Option<Ident>,
    is_query: bool,
}

impl Options {
    fn parse(input: &DeriveInput) -> syn::Result<Self> {
        let mut options = Self::default();
        for attribute in called("request", &input.attrs) {
            attribute.parse_nested_meta(|option| {
                match option.path.require_ident()?.to_string().as_str() {
                    "name" => options.name = Some(option.value()?.parse()?),
                    "example" => options.example = Some(option.value()?.parse()?),
                    "create" => options.create = Some(option.value()?.parse()?),
                    "query" => options.is_query = true,
                    _ => return Err(option.error("expected name, example, create or query")),
                }
                Ok(())
            })?;
        }
        Ok(options)
    }
}

struct Member<'a> {
    ident: &'a Ident,
    field_type: &'a Type,
    name: String,
    description: String,
    /// It is a request itself, or takes the keys that are left.
    is_flattened: bool,
    /// Calls of the methods of `Property`.
    refinements: Vec<TokenStream>,
}

impl<'a> Member<'a> {
    fn parse((ident, field): (&'a Ident, &'a Field)) -> syn::Result<Self> {
        let mut member = Self {
            ident,
            field_type: &field.ty,
            name: ident.to_string(),
            description: doc_comment(&field.attrs),
            is_flattened: ident == "unknown",
            refinements: Vec::new(),
        };
        for attribute in called("request", &field.attrs) {
            attribute.parse_nested_meta(|option| {
                let method = option.path.require_ident()?;
                match method.to_string().as_str() {
                    "name" => member.name = option.value()?.parse::<LitStr>()?.value(),
                    "flatten" => member.is_flattened = true,
                    "not_null" | "required_on_create" => member.refinements.push(quote!(.#method())),
                    "example" | "default" | "pattern" => {
                        let value: Expr = option.value()?.parse()?;
                        member.refinements.push(quote!(.#method(#value)));
                    }
                    _ => {
                        let known =
                            "name, flatten, not_null, required_on_create, example, default or pattern";
                        return Err(option.error(format!("expected {known}")));
                    }
                }
                Ok(())
            })?;
        }
        Ok(member)
    }

    fn take(&self) -> TokenStream {
        let Self { ident, name, .. } = self;
        match self.is_flattened {
            true => quote!(#ident: jishi_kernel::input::Request::take_from(object)),
            false => quote!(#ident: jishi_kernel::input::RequestField::of(object.remove(#name))),
        }
    }

    fn push_properties(&self) -> TokenStream {
        let Self { field_type, name, description, refinements, .. } = self;
        match self.is_flattened {
            true => {
                quote!(all.extend(<#field_type as jishi_kernel::input::Request>::properties(components));)
            }
            false => quote! {
                all.push(jishi_kernel::input::Property::of::<#field_type>(#name, #description, components) #(#refinements)*);
            },
        }
    }
}

pub fn request(input: &DeriveInput) -> syn::Result<TokenStream> {
    let name = &input.ident;
    let options = Options::parse(input)?;
    let members = named_fields(input)?.into_iter().map(Member::parse).collect::<syn::Result<Vec<_>>>()?;
    if members.iter().rev().skip(1).any(|member| member.ident == "unknown") {
        return Err(syn::Error::new_spanned(
            name,
            "`unknown` takes the keys that are left, so it must be last",
        ));
    }

    let mut generics = input.generics.clone();
    for Member { field_type, .. } in members.iter().filter(|member| !member.is_flattened) {
        generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(#field_type: jishi_kernel::input::RequestField));
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let type_parameters = generics.type_params();
    // A flattened request may have an `unknown` of its own, so the named fields take their keys first.
    let (flattened, named): (Vec<_>, Vec<_>) = members.iter().partition(|member| member.is_flattened);
    let takes = named.into_iter().chain(flattened).map(Member::take);
    let properties = members.iter().map(Member::push_properties);
    let documentation = match options.is_query {
        true => query_parameters(name),
        false => schema(input, &options, &generics),
    };
    Ok(quote! {
        impl #parameters jishi_kernel::input::Request for #name #arguments #bounds {
            fn take_from(object: &mut serde_json::Map<String, serde_json::Value>) -> Self {
                Self { #(#takes),* }
            }

            fn properties(components: &mut jishi_kernel::input::Components) -> Vec<jishi_kernel::input::Property> {
                let mut all = Vec::new();
                #(#properties)*
                all
            }
        }

        impl<'de, #(#type_parameters),*> serde::Deserialize<'de> for #name #arguments #bounds {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
                let mut object = jishi_kernel::input::read_object(from)?;
                Ok(jishi_kernel::input::Request::take_from(&mut object))
            }
        }

        #documentation
    })
}

fn query_parameters(name: &Ident) -> TokenStream {
    quote! {
        impl utoipa::IntoParams for #name {
            fn into_params(
                _: impl Fn() -> Option<utoipa::openapi::path::ParameterIn>,
            ) -> Vec<utoipa::openapi::path::Parameter> {
                jishi_kernel::input::query_parameters::<Self>()
            }
        }
    }
}

fn schema(input: &DeriveInput, options: &Options, generics: &syn::Generics) -> TokenStream {
    let DeriveInput { ident: name, vis: visibility, .. } = input;
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let description = doc_comment(&input.attrs);
    let example = options.example.as_ref().map_or(quote!(None), |example| quote!(Some(#example)));
    // utoipa takes only a `ComposeSchema` as the argument of a generic type.
    let implement = |target: &Ident, schema_name: String, is_create: bool| {
        quote! {
            impl #parameters utoipa::__dev::ComposeSchema for #target #arguments #bounds {
                fn compose(_: Vec<jishi_kernel::input::Schema>) -> jishi_kernel::input::Schema {
                    jishi_kernel::input::object_schema::<#name #arguments>(#description, #example, #is_create)
                }
            }

            impl #parameters utoipa::ToSchema for #target #arguments #bounds {
                fn name() -> std::borrow::Cow<'static, str> {
                    #schema_name.into()
                }

                fn schemas(components: &mut jishi_kernel::input::Components) {
                    <#name #arguments as jishi_kernel::input::Request>::properties(components);
                }
            }
        }
    };
    let mut tokens = implement(name, options.name.as_ref().map_or(name.to_string(), LitStr::value), false);
    if let Some(create) = &options.create {
        tokens.extend(implement(create, create.to_string(), true));
        tokens.extend(quote! {
            /// The same fields for a new one, which must have some of them.
            #[derive(Debug, serde::Deserialize)]
            #[serde(transparent)]
            #visibility struct #create(pub #name);
        });
    }
    tokens
}
