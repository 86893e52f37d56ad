// Holds the stand-in for GitHub to the OpenAPI description and the GraphQL schema that GitHub publishes.

import { createRequire } from "node:module";
import { schema as published } from "@octokit/graphql-schema";
import Ajv from "ajv";

// Vite would load graphql's ES modules beside its CommonJS ones, which then refuse each other's objects.
const require = createRequire(import.meta.url);
const { buildClientSchema, graphqlSync } = require("graphql");

const openApi = require("@octokit/openapi/generated/api.github.com.json");
const ajv = new Ajv({ strict: false, validateFormats: false });
let graphqlSchema;

const FILLERS = { string: "", integer: 0, number: 0, boolean: false, array: [], object: {} };

/** A template with fewer parameters comes first, so that `pulls/comments` is not taken for `pulls/{pull_number}`. */
const TEMPLATES = Object.keys(openApi.paths)
  .toSorted((a, b) => a.split("{").length - b.split("{").length)
  .map((template) => ({ template, pattern: new RegExp(`^${template.replace(/\{.*?\}/g, "[^/]+")}$`) }));

const resolved = (node) =>
  node?.$ref
    ? node.$ref
        .split("/")
        .slice(1)
        .reduce((at, key) => at[key], openApi)
    : node;

/** Turns OpenAPI's dialect, with its references and `nullable`, into plain JSON Schema. */
function plain(node) {
  const { nullable, properties, items, allOf, anyOf, oneOf, additionalProperties, ...rest } = resolved(node);
  const schema = {
    ...rest,
    ...(properties && { properties: mapValues(properties, plain) }),
    ...(items && { items: plain(items) }),
    ...(allOf && { allOf: allOf.map(plain) }),
    ...((anyOf ?? oneOf) && { anyOf: (anyOf ?? oneOf).map(plain) }),
  };
  return nullable ? { anyOf: [{ type: "null" }, schema] } : schema;
}

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

/** Joins the parts of an `allOf` into one schema. */
function flattened(node) {
  const { allOf = [], ...schema } = resolved(node);
  if (allOf.length === 0) return schema;
  const parts = [schema, ...allOf.map(flattened)];
  const properties = Object.assign({}, ...parts.map((part) => part.properties));
  return Object.assign({}, ...parts, { properties, required: parts.flatMap(({ required = [] }) => required) });
}

/** Fills in the required fields that Ralph never reads, and throws at a field that the description does not have. */
function completed(node, value) {
  const schema = flattened(node);
  if (value === undefined && schema.nullable) return null;
  const choices = schema.properties ? [] : (schema.anyOf ?? schema.oneOf ?? []).map(flattened);
  if (choices.length > 0) {
    const entries = typeof value === "object" && value && !Array.isArray(value) ? Object.entries(value) : [];
    const fits = ({ properties = {} }) =>
      entries.every(([key, field]) => key in properties && (properties[key].enum?.includes(field) ?? true));
    return completed(choices.find(fits) ?? choices[0], value);
  }
  const given = value === undefined ? (schema.enum?.[0] ?? FILLERS[schema.type ?? "object"]) : value;
  if (Array.isArray(given)) return given.map((item) => completed(schema.items ?? {}, item));
  if (!schema.properties || typeof given !== "object" || given === null) return given;
  const fields = { ...Object.fromEntries((schema.required ?? []).map((key) => [key, undefined])), ...given };
  return mapValues(fields, (field, key) => {
    if (key in schema.properties) return completed(schema.properties[key], field);
    throw new Error(`GitHub describes no field "${key}" here`);
  });
}

const validators = new Map();

function validate(schema, value) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(plain(schema)));
  const isValid = validators.get(schema);
  if (!isValid(value)) throw new Error(ajv.errorsText(isValid.errors));
}

const jsonSchemaOf = (part) => resolved(part)?.content?.["application/json"]?.schema;

/** Throws unless GitHub describes the request. Returns a function that completes an answer to it, or throws likewise. */
export function describedRequest({ method, rawPath, query, body }) {
  const operationOf = ({ template }) => openApi.paths[template][method.toLowerCase()];
  const found = TEMPLATES.find((each) => each.pattern.test(rawPath) && operationOf(each));
  if (!found) throw new Error("GitHub describes no such request");
  const { parameters = [], requestBody, responses } = operationOf(found);
  for (const [name, text] of query) {
    const parameter = parameters.map(resolved).find((each) => each.in === "query" && each.name === name);
    if (!parameter) throw new Error(`GitHub describes no parameter "${name}"`);
    validate(parameter.schema, resolved(parameter.schema).type === "integer" ? Number(text) : text);
  }
  if (body !== null || resolved(requestBody)?.required) {
    validate(jsonSchemaOf(requestBody), body);
    completed(jsonSchemaOf(requestBody), body);
  }

  return (answer) => {
    const { status = 200 } = answer;
    // The description leaves out many of the errors that GitHub gives.
    if (!responses[status] && status < 400) throw new Error(`GitHub describes no answer with status ${status}`);
    const schema = jsonSchemaOf(responses[status]);
    if (!schema) return answer;
    const whole = completed(schema, JSON.parse(JSON.stringify(answer.body)));
    validate(schema, whole);
    return { ...answer, body: whole };
  };
}

/** Runs a query against GitHub's schema, with the data in `rootValue`. Throws if either does not fit the schema. */
export function executeGraphql({ query, variables }, rootValue) {
  graphqlSchema ??= buildClientSchema(published.json);
  const { data, errors } = graphqlSync({ schema: graphqlSchema, source: query, variableValues: variables, rootValue });
  if (errors) throw new Error(errors.join("\n"));
  return { body: { data } };
}
