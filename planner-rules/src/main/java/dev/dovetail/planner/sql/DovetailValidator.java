package dev.dovetail.planner.sql;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.prepare.CalciteSqlValidator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's validator, with names bound by {@link NameBinder} and with fewer implicit casts. Use it
 * with {@link DovetailConverter}, which adds the casts that comparisons need.
 */
public final class DovetailValidator extends CalciteSqlValidator {
  private static final Set<SqlKind> DISPERSIONS =
      Set.of(SqlKind.STDDEV_POP, SqlKind.STDDEV_SAMP, SqlKind.VAR_POP, SqlKind.VAR_SAMP);

  private final NameBinder names = new NameBinder(this);
  private final Set<SqlNode> validatedFrom = Collections.newSetFromMap(new IdentityHashMap<>());
  private boolean sawJson;

  public DovetailValidator(
      SqlOperatorTable operators,
      CalciteCatalogReader catalog,
      JavaTypeFactory typeFactory,
      Config config) {
    super(operators, catalog, typeFactory, config.withTypeCoercionFactory(Coercion::new));
  }

  /** Whether anything validated so far calls a JSON function. */
  boolean sawJson() {
    return sawJson;
  }

  @Override
  protected @Nullable SqlNode performUnconditionalRewrites(
      @Nullable SqlNode node, boolean underFrom) {
    SqlNode rewritten = super.performUnconditionalRewrites(node, underFrom);
    if (rewritten instanceof SqlCall call) {
      sawJson |= call.getOperator().getName().startsWith("JSON");
      // They share their result type with AVG, whose decimals are too coarse for squares.
      if (DISPERSIONS.contains(call.getKind()) && call.operandCount() == 1) {
        SqlParserPos pos = call.getParserPosition();
        SqlNode type = new SqlDataTypeSpec(new SqlBasicTypeNameSpec(SqlTypeName.DOUBLE, pos), pos);
        call.setOperand(0, SqlStdOperatorTable.CAST.createCall(pos, call.operand(0), type));
      }
    }
    return rewritten;
  }

  @Override
  protected void validateSelect(SqlSelect select, RelDataType targetRowType) {
    SqlNode from = select.getFrom();
    if (from != null) {
      // As in Calcite: INSERT ... SELECT * FROM (VALUES (?)) passes its target's types down.
      boolean onlyStar =
          select.getSelectList().size() == 1
              && select.getSelectList().get(0) instanceof SqlIdentifier id
              && id.isStar()
              && id.names.size() == 1;
      validateFrom(from, onlyStar ? targetRowType : unknownType, getFromScope(select));
    }
    names.bind(select);
    super.validateSelect(select, targetRowType);
  }

  /** Inputs are validated ahead of Calcite's own visit, so that their names can be bound. */
  @Override
  protected void validateFrom(SqlNode node, RelDataType targetRowType, SqlValidatorScope scope) {
    if (validatedFrom.add(node)) {
      super.validateFrom(node, targetRowType, scope);
    }
  }

  @Override
  protected void validateJoin(SqlJoin join, SqlValidatorScope scope) {
    validateFrom(join.getLeft(), unknownType, getJoinScope(join));
    validateFrom(join.getRight(), unknownType, getJoinScope(join));
    names.bind(join);
    super.validateJoin(join, scope);
  }

  @Override
  public @Nullable RelDataType getValidatedNodeTypeIfKnown(SqlNode node) {
    RelDataType type = super.getValidatedNodeTypeIfKnown(node);
    return type == null && node instanceof SqlIdentifier id && isTextType(id)
        ? typeFactory.createSqlType(SqlTypeName.VARCHAR)
        : type;
  }

  private static boolean isTextType(SqlIdentifier name) {
    return name.isSimple()
        && (name.getSimple().equalsIgnoreCase("STRING")
            || name.getSimple().equalsIgnoreCase("TEXT"));
  }
}
