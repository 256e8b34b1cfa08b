// The results, unpacked from what render/packing.py embeds.

const data = JSON.parse(document.getElementById("data").textContent);
const FAILURES = ["failed", "crashed", "timeout"];
const profiles = data.devices.map((device) => device.profile);
const deviceLabels = new Map(data.devices.map((device) => [device.profile, device.label]));

/** One case on one profile. Each of its fields is a text, found when it is asked for. */
class Result {
  constructor(index) {
    this.index = index;
  }

  get isFailure() {
    return FAILURES.includes(this.outcome);
  }

  /** For sorting: from 0 for a new failure, to 3 for what needs no attention. */
  get rank() {
    if (this.isFailure) return this.status === "known" ? 1 : 0;
    return this.status === "new" ? 2 : 3;
  }
}
for (const [name, column] of Object.entries(data.fields)) {
  Object.defineProperty(Result.prototype, name, {
    get() {
      return data.texts[column[this.index]];
    },
  });
}

const results = data.fields.id.map((_, index) => new Result(index));
const resultsById = groupBy(results, (result) => result.id);
const gridResults = results.filter((result) => result.column);
const resultsByCell = groupBy(gridResults, cellOf);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

function cellOf(result) {
  return `${result.op}/${result.column}`;
}

function resultOn(profile, ofOneCase) {
  return ofOneCase.find((result) => result.device === profile);
}

/** Why a case, of which `other` is a result, has none on this profile. */
function whyNoResult(other, profile) {
  if (!data.complete) return "No result: the run is incomplete.";
  if (data.selection) return "Not selected, or not for this device.";
  if (other.column === "edges") return "Not run: this device has no kernel for it.";
  if (other.column) return "Not run: this device's kernel cannot be tested here.";
  if (profile === "cpu") return "Not run: it needs an accelerator.";
  return "Not run: the suite tries this case on one device only.";
}

/** Why the grid has no case for this op and column. */
function whyNoCase(op, column) {
  if (!data.complete) return "No result: the run is incomplete.";
  if (data.selection || data.isShard) return "No case was selected, or there is none.";
  if (column === "edges") return "The op has no edge cases.";
  if (column === "others") return "No case checks that the op refuses other dtypes.";
  if (resultsByCell.has(`${op}/others`)) {
    return "No case for this dtype. The column “others” has the dtypes that no device has a kernel for.";
  }
  return "The suite has no case of this op for this dtype.";
}
