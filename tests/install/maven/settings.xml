<?xml version="1.0" encoding="UTF-8"?>
<!-- Maven's plugins come from Debian's packages, so the test downloads nothing. -->
<settings>
  <mirrors>
    <mirror>
      <id>debian</id>
      <mirrorOf>*</mirrorOf>
      <url>file:///usr/share/maven-repo</url>
    </mirror>
  </mirrors>
</settings>
