import { taskSourceContract } from "../contract.js";
import { makeGitHubSource, makeLinearSource } from "./support.js";

taskSourceContract("GitHub", makeGitHubSource);
taskSourceContract("Linear", makeLinearSource);
