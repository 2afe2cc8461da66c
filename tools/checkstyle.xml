<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
  "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Members have no naming rules here, since Aparapi's names are fixed. -->
<module name="Checker">
  <property name="charset" value="UTF-8"/>
  <module name="FileTabCharacter"/>
  <module name="NewlineAtEndOfFile"/>
  <module name="FileLength"><property name="max" value="600"/></module>
  <module name="LineLength"><property name="max" value="120"/></module>
  <module name="RegexpSingleline">
    <property name="format" value="\s+$"/>
    <property name="message" value="Trailing white space."/>
  </module>

  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="RedundantImport"/>
    <module name="UnusedImports"/>
    <module name="CustomImportOrder">
      <property name="customImportOrderRules" value="STATIC###THIRD_PARTY_PACKAGE"/>
      <property name="sortImportsInGroupAlphabetically" value="true"/>
    </module>

    <module name="ArrayTypeStyle"/>
    <module name="GenericWhitespace"/>
    <module name="ModifierOrder"/>
    <module name="NeedBraces"/>
    <module name="OneTopLevelClass"/>
    <module name="ParenPad"/>
    <module name="UpperEll"/>
    <module name="WhitespaceAfter"/>
    <module name="WhitespaceAround"><property name="allowEmptyMethods" value="true"/></module>

    <module name="LocalVariableName"/>
    <module name="ParameterName"/>
    <module name="MissingJavadocType"/>

    <module name="CovariantEquals"/>
    <module name="EmptyCatchBlock"/>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="MissingOverride"/>
    <module name="MissingSwitchDefault"/>
    <module name="NoFinalizer"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="StringLiteralEquality"/>

    <module name="MethodLength"><property name="max" value="60"/></module>
    <module name="NestedIfDepth"><property name="max" value="3"/></module>
  </module>
</module>
