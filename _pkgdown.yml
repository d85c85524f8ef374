destination: .work/site

template:
  bootstrap: 5

reference:
  - title: Draw and compare
    contents: [gdiff, gdiffCompare, gdiffExamples, gdiffDocuments, gdiffArguments, samePDF]
  - title: Devices, sessions and metrics
    contents: [gdiffDevice, portableDevice, currentSession, gdiffSession, exactMetric]
  - title: Use a result
    contents: [gdiffComparison, gdiffExplain, gdiffReport, gdiffAccept, gdiffAssert]
  - title: Test a package
    contents: [expect_gdiff, gdiffSnapshots, gdiffRecordPackage, gdiffRecord, gdiffPrune, gdiffWriteTests]
  - title: Web pages
    contents: [webPage, webHover, gdiffFeatures]
