const CODE = /\.([cm]?[jt]sx?|py|go|rs|cs|fs|vb|rb|java|kt|swift|php|dart|exs|c|cc|cpp|sh|bats|feature)$/;
const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|e2e|[^/]*\.\w*tests?)\//i;
const TEST_NAME = /[._-](test|spec|cy)\.\w+$|^test[_-]|^tests?\.\w+$|[a-z]Tests?\.\w+$/;
const SUPPORT =
  /(^|\/)(_*fixtures?_*|testdata|__mocks__|node_modules)\/|(^|\/)(conftest|__init__|(test[_-])?setup\w*)\.\w+$/;

/** Whether the path looks like a file of tests, rather than of product code or of what tests use. */
export function isTestFile(path: string): boolean {
  if (!CODE.test(path) || SUPPORT.test(path)) return false;
  return TEST_NAME.test(path.slice(path.lastIndexOf('/') + 1)) || TEST_FOLDER.test(path);
}
