import { each } from "./each.js";

const TARGET = "<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>";

/** xUnit, NUnit and MSTest come only from NuGet, so this adapter finds the tests for the SDK's own `dotnet test`. */
const ADAPTER = `using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

class FactAttribute : Attribute {}

static class Assert {
  public static void Equal(int wanted, int got) {
    if (wanted != got) throw new Exception($"Wanted {wanted}, got {got}");
  }
}

[FileExtension(".dll"), DefaultExecutorUri(Address), ExtensionUri(Address)]
public class Adapter : ITestDiscoverer, ITestExecutor {
  const string Address = "executor://facts";

  public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle) {
    foreach (var fact in typeof(CalcTests).GetMethods().Where(each => each.IsDefined(typeof(FactAttribute), false))) {
      var result = new TestResult(new TestCase($"CalcTests.{fact.Name}", new Uri(Address), sources.First()));
      result.Duration = TimeSpan.FromMilliseconds(1);
      try {
        fact.Invoke(new CalcTests(), null);
        result.Outcome = TestOutcome.Passed;
      } catch (Exception error) {
        result.Outcome = TestOutcome.Failed;
        result.ErrorMessage = error.InnerException.Message;
      }
      handle.RecordResult(result);
    }
  }

  public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle handle) {}
  public void DiscoverTests(IEnumerable<string> sources, IDiscoveryContext context, IMessageLogger log, ITestCaseDiscoverySink sink) {}
  public void Cancel() {}
}
`;

export const dotnet = {
  tools: ["dotnet"],
  fixed: "System.Math.Abs(n)",
  proof: "CalcTests > negative",
  env: () => ({
    DOTNET_CLI_TELEMETRY_OPTOUT: "1",
    DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: "1",
    DOTNET_GENERATE_ASPNET_CERTIFICATE: "false",
    DOTNET_NOLOGO: "1",
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
  }),
  files: (size, tests) => ({
    ".gitignore": "bin/\nobj/\n",
    "nuget.config": "<configuration><packageSources><clear /></packageSources></configuration>\n",
    "Calc.slnx": '<Solution><Project Path="Calc.Tests/Calc.Tests.csproj" /></Solution>\n',
    "Calc/Calc.cs": `static class Calc {\n  public static int Size(int n) => ${size};\n}\n`,
    "Calc.Tests/Calc.Tests.csproj": `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    ${TARGET}
    <AssemblyName>Calc.TestAdapter</AssemblyName>
    <IsTestProject>true</IsTestProject>
    <GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles>
    <GenerateDependencyFile>false</GenerateDependencyFile>
    <SatelliteResourceLanguages>en</SatelliteResourceLanguages>
    <RunAnalyzers>false</RunAnalyzers>
  </PropertyGroup>
  <ItemGroup>
    <Compile Include="../Calc/*.cs" />
    <Reference Include="$(MSBuildExtensionsPath)testhost.dll" />
    <Reference Include="$(MSBuildExtensionsPath)Microsoft.VisualStudio.TestPlatform.ObjectModel.dll" />
  </ItemGroup>
</Project>
`,
    "Calc.Tests/Adapter.cs": ADAPTER,
    "Calc.Tests/CalcTests.cs": `public class CalcTests {
${each(tests, (name, n, wanted) => `  [Fact]\n  public void ${name}() {\n    Assert.Equal(${wanted}, Calc.Size(${n}));\n  }`)}
}
`,
  }),
};
