// Runs the tests that need a Temporal server. They start their own, with the `temporal` that is on PATH.
import { testOffline } from "./offline.js";

testOffline("temporal");
