//! What `#[derive(Request)]` builds on.

use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};
use utoipa::openapi::path::Parameter;

use super::field::{Field, FieldType, Required, Unknown};
use super::schema::{Components, HasSchema, REFERENCE_PREFIX, Schema};

pub trait Request {
    /// Removes its own keys from `object`.
    fn take_from(object: &mut Map<String, Value>) -> Self;
    fn properties(components: &mut Components) -> Vec<Property>;
}

impl Request for Unknown {
    fn take_from(object: &mut Map<String, Value>) -> Self {
        Self(std::mem::take(object).into_iter().map(|(key, _)| (key, IgnoredAny)).collect())
    }

    fn properties(_: &mut Components) -> Vec<Property> {
        Vec::new()
    }
}

/// A [`Field`] or a [`Required`].
pub trait RequestField {
    type Type: HasSchema;
    const IS_REQUIRED: bool;

    fn of(json: Option<Value>) -> Self;
}

impl<T: FieldType + HasSchema> RequestField for Field<T> {
    type Type = T;
    const IS_REQUIRED: bool = false;

    fn of(json: Option<Value>) -> Self {
        json.map_or(Self::Absent, Self::from)
    }
}

impl<T: FieldType + HasSchema> RequestField for Required<T> {
    type Type = T;
    const IS_REQUIRED: bool = true;

    fn of(json: Option<Value>) -> Self {
        Self(Field::of(json))
    }
}

/// One field, as OpenAPI describes it.
pub struct Property {
    pub name: &'static str,
    description: &'static str,
    schema: Value,
    is_required: bool,
    is_required_on_create: bool,
    is_nullable: bool,
}

impl Property {
    pub fn of<F: RequestField>(
        name: &'static str,
        description: &'static str,
        components: &mut Components,
    ) -> Self {
        Self {
            name,
            description,
            schema: F::Type::json_schema(components),
            is_required: F::IS_REQUIRED,
            is_required_on_create: F::IS_REQUIRED,
            is_nullable: !F::IS_REQUIRED,
        }
    }

    pub fn not_null(self) -> Self {
        Self { is_nullable: false, ..self }
    }

    /// What a new one must have, a patch cannot clear.
    pub fn required_on_create(self) -> Self {
        Self { is_required_on_create: true, ..self.not_null() }
    }

    pub fn example(self, example: impl Serialize) -> Self {
        self.with("example", json!(example))
    }

    pub fn default(self, default: impl Serialize) -> Self {
        self.with("default", json!(default))
    }

    pub fn pattern(self, pattern: &str) -> Self {
        self.with("pattern", json!(pattern))
    }

    fn with(mut self, keyword: &str, value: Value) -> Self {
        self.schema[keyword] = value;
        self
    }

    fn body_schema(&self) -> Value {
        let mut schema = self.schema.clone();
        if self.is_nullable {
            match schema.get("type") {
                Some(own_type) => schema["type"] = json!([own_type, "null"]),
                None => schema = json!({"oneOf": [{"type": "null"}, schema]}),
            }
        }
        describe(schema, self.description)
    }
}

fn describe(mut item: Value, description: &str) -> Value {
    if !description.is_empty() {
        item["description"] = json!(description);
    }
    item
}

pub fn object_schema<R: Request>(description: &str, example: Option<Value>, is_create: bool) -> Schema {
    object_of(&R::properties(&mut Components::new()), description, example, is_create)
}

/// Not generic, so that it is compiled once.
fn object_of(properties: &[Property], description: &str, example: Option<Value>, is_create: bool) -> Schema {
    let is_required =
        |property: &&Property| property.is_required || (is_create && property.is_required_on_create);
    let required = Vec::from_iter(properties.iter().filter(is_required).map(|property| property.name));
    let schemas =
        Map::from_iter(properties.iter().map(|property| (property.name.into(), property.body_schema())));
    let mut schema = json!({"type": "object", "properties": schemas, "required": required});
    if let Some(example) = example {
        schema["example"] = example;
    }
    serde_json::from_value(describe(schema, description)).expect("the fields' types give valid schemas")
}

pub fn query_parameters<R: Request>() -> Vec<Parameter> {
    let mut components = Components::new();
    let properties = R::properties(&mut components);
    parameters_of(properties, &components)
}

fn parameters_of(properties: Vec<Property>, components: &Components) -> Vec<Parameter> {
    let parameter = |property: Property| {
        // A parameter cannot add to the document's components, so it repeats the one that it names.
        let name = property.schema["$ref"].as_str().and_then(|path| path.strip_prefix(REFERENCE_PREFIX));
        let named = components.iter().find(|(own, _)| Some(own.as_str()) == name);
        let mut schema = named.map_or_else(|| property.schema.clone(), |(_, schema)| json!(schema));
        if let Some(default) = property.schema.get("default") {
            schema["default"] = default.clone();
        }
        let parameter =
            json!({"name": property.name, "in": "query", "required": property.is_required, "schema": schema});
        serde_json::from_value(describe(parameter, property.description))
            .expect("the fields' types give valid schemas")
    };
    properties.into_iter().map(parameter).collect()
}

#[cfg(test)]
mod tests {
    use utoipa::{IntoParams, PartialSchema};

    use super::*;
    use crate::input::{Digits, Int, Line, List, Problems, Request};
    use crate::{Error, Role};

    #[derive(Debug, Request)]
    #[request(create = NewTeam)]
    struct TeamPatch {
        /// Shown to all.
        #[request(required_on_create)]
        name: Field<Line<3>>,
        size: Required<Int<1, 5>>,
        roles: Field<List<Role, 2>>,
        unknown: Unknown,
    }

    #[derive(Request)]
    #[request(query)]
    struct TeamQuery {
        #[request(default = 2)]
        size: Field<Digits<1, 5>>,
        role: Field<Role>,
    }

    #[test]
    fn a_type_gives_the_check() {
        let sent = json!({"name": "four", "roles": ["boss"], "colour": 1});
        let NewTeam(team) = serde_json::from_value(sent).unwrap();
        let mut problems = Problems::new(&team.unknown);
        problems.required("name", team.name.required());
        problems.required("size", team.size);
        problems.optional("roles", team.roles);
        let Err(Error::Invalid(errors)) = problems.finish() else { panic!("it was accepted") };
        let codes = Vec::from_iter(errors.iter().map(|error| (error.field.as_str(), error.code)));
        assert_eq!(
            codes,
            [
                ("colour", "unknown_field"),
                ("name", "too_long"),
                ("size", "required"),
                ("roles", "not_a_choice")
            ]
        );
        assert_eq!(errors[3].message.to_string(), "must be administrator, operator, support or shop_staff");
    }

    #[test]
    fn the_same_type_gives_the_schema() {
        let patch = json!(TeamPatch::schema());
        let name = json!({"type": "string", "minLength": 1, "maxLength": 3, "description": "Shown to all."});
        assert_eq!(patch["properties"]["name"], name);
        assert_eq!(patch["properties"]["size"]["maximum"], 5);
        assert_eq!(patch["properties"]["roles"]["type"], json!(["array", "null"]));
        assert_eq!(patch["properties"]["roles"]["items"]["$ref"], "#/components/schemas/Role");
        assert_eq!(patch["required"], json!(["size"]));
        assert_eq!(json!(NewTeam::schema())["required"], json!(["name", "size"]));
    }

    #[test]
    fn a_query_is_read_from_text_and_described_as_parameters() {
        let query: TeamQuery = serde_json::from_value(json!({"size": "4", "role": "support"})).unwrap();
        assert_eq!(query.size.given(), Some(&4));
        assert_eq!(query.role.given(), Some(&Role::Support));
        let parameters = json!(TeamQuery::into_params(|| None));
        assert_eq!(parameters[0]["schema"]["default"], 2);
        assert_eq!(parameters[1]["schema"]["enum"][2], "support");
    }
}
