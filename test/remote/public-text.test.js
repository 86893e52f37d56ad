import { expect, test } from "vitest";
import { forOthers } from "../../src/services/public-text.ts";

const STATE = { input: { root: "/tank/shop", tracker: null }, settings: { hiddenChecks: [] } };
const shared = (text) => forOthers(text, STATE, { HOME: "/home/me" });

test.for([
  ["postgres://app:p@w@db/x", "postgres://app:[secret]@db/x"],
  ["redis://:pw@cache:6379", "redis://:[secret]@cache:6379"],
  ["probe --token abc --db-password='a b' --fast", "probe --token [secret] --db-password=[secret] --fast"],
  ['API_KEY=abc PGPASSWORD="a b" npm test', "API_KEY=[secret] PGPASSWORD=[secret] npm test"],
  [
    "curl -H 'Authorization: Bearer abc' x?token=a&b=1",
    "curl -H 'Authorization: Bearer [secret]' x?token=[secret]&b=1",
  ],
  ...["/srv", "/data", "/work", "/workspaces", "/tank"].map((top) => [`see ${top}/a/b`, "see [a local path]"]),
])("%s is published as %s", ([text, expected]) => {
  expect(shared(text)).toBe(expected);
});

test.for([
  "GET /health and /api/users",
  "https://example.com:8080/data/a@b",
  "Add a --token flag",
  'probe --token "$TOKEN" --max-tokens 5 --password --fast',
])("%s stays", (text) => {
  expect(shared(text)).toBe(text);
});
