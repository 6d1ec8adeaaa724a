//! Describes API routes, so that the router and the OpenAPI document are built from the same table.

use std::sync::Arc;

use axum::handler::Handler;
use axum::http::Method;
use axum::middleware;
use axum::routing::{MethodFilter, MethodRouter, on};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::guard;
use super::wire::ApiError;
use crate::jobs::Node;

pub const PREFIX: &str = "/api/v1";

type Describe = fn(&mut SchemaGenerator) -> Schema;

pub struct Route {
    pub path: &'static str,
    pub handler: MethodRouter<Arc<Node>>,
    method: Method,
    name: &'static str,
    summary: &'static str,
    is_for_admins: bool,
    query: Option<Describe>,
    body: Option<Describe>,
    status: u16,
    reply: Option<(&'static str, Option<Describe>)>,
}

/// Creates a route. `place` is a method and a path, such as `GET /runs/{id}`.
pub fn route<H: Handler<T, Arc<Node>>, T: 'static>(
    name: &'static str,
    place: &'static str,
    handler: H,
    summary: &'static str,
) -> Route {
    let (method, filter, path) = match place.split_once(' ').unwrap_or_default() {
        ("POST", path) => (Method::POST, MethodFilter::POST, path),
        ("PATCH", path) => (Method::PATCH, MethodFilter::PATCH, path),
        ("DELETE", path) => (Method::DELETE, MethodFilter::DELETE, path),
        (_, path) => (Method::GET, MethodFilter::GET, path),
    };
    let (is_for_admins, query, body, reply) = Default::default();
    Route { handler: on(filter, handler), status: 204, path, method, name, summary, is_for_admins, query, body, reply }
}

impl Route {
    pub fn for_admins(self) -> Route {
        Route {
            is_for_admins: true,
            handler: self.handler.route_layer(middleware::from_fn(guard::require_admin)),
            ..self
        }
    }

    pub fn query<T: JsonSchema>(self) -> Route {
        Route { query: Some(T::json_schema), ..self }
    }

    pub fn body<T: JsonSchema>(self) -> Route {
        Route { body: Some(SchemaGenerator::subschema_for::<T>), ..self }
    }

    pub fn gives<T: JsonSchema>(self, status: u16) -> Route {
        Route { status, reply: Some(("application/json", Some(SchemaGenerator::subschema_for::<T>))), ..self }
    }

    pub fn gives_file(self, kind: &'static str) -> Route {
        Route { status: 200, reply: Some((kind, None)), ..self }
    }

    fn describe(&self, generator: &mut SchemaGenerator) -> Value {
        let in_path = self.path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let in_path = in_path.map(|name| json!({ "name": name.trim_start_matches('*'), "in": "path", "required": true, "schema": { "type": "string" } }));
        let query = self.query.map(|describe| describe(generator).to_value()).unwrap_or_default();
        let in_query = query["properties"].as_object().into_iter().flatten();
        let in_query = in_query.map(|(name, schema)| json!({ "name": name, "in": "query", "schema": schema }));
        let refusal = json!({ "application/json": { "schema": generator.subschema_for::<ApiError>() } });
        let mut operation = json!({
            "operationId": self.name,
            "summary": self.summary,
            "parameters": in_path.chain(in_query).collect::<Value>(),
            "responses": {
                self.status.to_string(): { "description": "Done." },
                "default": { "description": "Refused, with the reason.", "content": refusal },
            },
        });
        if self.is_for_admins {
            operation["description"] = "Needs an admin's token.".into();
        }
        if let Some(describe) = self.body {
            operation["requestBody"] =
                json!({ "required": true, "content": { "application/json": { "schema": describe(generator) } } });
        }
        if let Some((kind, describe)) = self.reply {
            let content = describe.map_or_else(|| json!({}), |describe| json!({ "schema": describe(generator) }));
            operation["responses"][self.status.to_string()]["content"] = json!({ kind: content });
        }
        operation
    }
}

pub fn document(routes: &[Route]) -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = "/components/schemas".into());
    let (mut generator, mut paths) = (settings.into_generator(), json!({}));
    for route in routes {
        let path = format!("{PREFIX}{}", route.path.replace('*', ""));
        paths[path][route.method.as_str().to_lowercase()] = route.describe(&mut generator);
    }
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Surefoot", "version": env!("CARGO_PKG_VERSION") },
        "security": [{ "token": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            "schemas": generator.take_definitions(true),
        },
    })
}
